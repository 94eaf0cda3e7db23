//! YAML, TOML and XML.

use foldout_detectors::{Kind, decode, to_json};
use insta::assert_snapshot;
use serde_json::json;

use crate::records::{json_of, kind_of};
use crate::support::{children, root, tree, tree_to_depth};

pub const PODS: &str = include_str!("samples/data/pods.yaml");
pub const PROJECT: &str = include_str!("samples/data/project.toml");
pub const BUCKET: &str = include_str!("samples/data/bucket.xml");

#[test]
fn yaml_list_of_objects() {
    assert_snapshot!(tree(PODS, ""));
    assert_eq!(json_of(PODS, "")[0]["spec"]["containers"][0]["args"], json!(["--port", "80", {"retry": 3}]));
}

#[test]
fn yaml_documents() {
    let text = "%YAML 1.2\n---\nkind: Service\nmetadata:\n  name: web\n---\n---\n# two\nkind: Job\nmetadata:\n  name: backup\n...\n";
    assert_snapshot!(tree_to_depth(text, "", 1));
    let text = text.replace("---\n---", "---");
    assert_eq!(json_of(&text, "")[1], json!({"kind": "Job", "metadata": {"name": "backup"}}));
}

#[test]
fn yaml_scalars_aliases_and_merges() {
    let text = "base: &base {port: 80, tls: false}\nweb:\n  port: 0x10\n  <<: *base\n  'it''s': ~\n  zip: 007\n  text: !!str 1\n";
    let web = json!({"port": 16, "tls": false, "it's": null, "zip": "007", "text": "1"});
    assert_eq!(json_of(text, "a.yaml")["web"], web);
}

#[test]
fn yaml_cursor_is_found_beside_a_long_list() {
    let items: String =
        (0..2000).map(|n| format!("    - name: item-{n}\n      size: {}\n", n % 97)).collect();
    let text = format!("result:\n  items:\n{items}  paging:\n    next_cursor: c2000\n");
    assert_snapshot!(tree_to_depth(&text, "", 3));
}

#[test]
fn yaml_block_scalar_is_a_document() {
    let text = format!("name: guide\ntext: |\n{}", "  # Part\n\n  Some words.\n\n".repeat(40));
    let member = &children(&text, &root(&text, "a.yaml"))[1];
    assert!(decode(&text, member).unwrap().starts_with("# Part\n\nSome words.\n"));
}

#[test]
fn yaml_over_a_node_list() {
    let nodes: String = (0..12)
        .map(|n| format!("[FRAME] \"Card {n}\" #1:{n} layout=row\n  [TEXT] \"Price: {n}\" #2:{n}\n"))
        .collect();
    let text =
        format!("NAME: \"Shop\"\n\nGLOBAL_VARS:\n  row:\n    mode: row\n    gap: 8px\n\nNODES:\n{nodes}");
    let top = children(&text, &root(&text, ""));
    assert_eq!((kind_of(&text), top.len()), (Kind::Yaml, 3));
    assert_eq!(children(&text, &top[2])[0].format.kind, Kind::Tree);
}

#[test]
fn colons_and_dashes_do_not_make_yaml() {
    for text in [
        "# Changes\n\n- Fix: a crash\n- Fix: a leak\n- Add: a flag\n- Note: none\n",
        "INFO: started\nINFO: ready\nWARN: slow\nINFO: done\n",
        "---\ntitle: A\ndate: 2026-01-01\ntags: [a]\ndraft: true\n---\n\nSome text follows.\n",
        "src/a.rs:1: use x;\nsrc/a.rs:2: use y;\nsrc/b.rs:9: use z;\nsrc/c.rs:4: use w;\n",
        "- main [ref=e1]:\n  - list [ref=e2]:\n    - link \"A\" [ref=e3]:\n      - /url: /a\n",
    ] {
        assert_ne!(kind_of(text), Kind::Yaml, "{text}");
    }
}

#[test]
fn toml_tables_and_lists() {
    assert_snapshot!(tree(PROJECT, ""));
    let whole = json_of(PROJECT, "");
    assert_eq!(whole["package"][0]["wheels"][1]["size"], 16);
    assert_eq!(
        whole["tool"],
        json!({"lint": {"line.length": 110}, "format": {"quote": {"style": "double"}}})
    );
    let packages = children(PROJECT, &children(PROJECT, &root(PROJECT, ""))[2]);
    assert_eq!(
        to_json(PROJECT, &packages[1]).unwrap(),
        r#"{"name":"beta","version":"2.1.0","released":"2026-03-04"}"#
    );
}

#[test]
fn xml_repeats_and_singles() {
    assert_snapshot!(tree_to_depth(BUCKET, "", 1));
}

#[test]
fn xml_doctype_is_a_section_and_entities_stay_as_written() {
    let text = "<!DOCTYPE r [<!ENTITY e SYSTEM \"notes.txt\">]>\n<r><a>&e;</a></r>";
    assert_snapshot!(tree(text, "a.xml"));
}
