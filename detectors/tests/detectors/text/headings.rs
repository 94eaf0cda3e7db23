//! What is a heading, and what only looks like one.

use foldout_detectors::{Kind, Role, Section, label};

use crate::support::{assert_lossless, children, root};

/// Lines as they come out of a PDF, with no blank ones between paragraphs.
const BODY: &str = "A kettle keeps each job until a worker confirms it, and then hands the\n\
    next job to the same worker if that one is still free to take it on.\n\
    Jobs that nobody confirms are parked, and an operator may send them\n\
    back to the queue by hand once the cause of the trouble has been found.\n\
    The queue is kept on disk, so that a restart loses none of these jobs.\n";

/// The headings of `layout`, in which `BODY` stands for a paragraph. Those under one follow it in brackets.
fn headings(layout: &str) -> String {
    fn below(text: &str, section: &Section) -> String {
        let named =
            children(text, section).into_iter().filter(|child| label(text, child).role == Role::Named);
        let titles = named.map(|child| match (label(text, &child).title, below(text, &child)) {
            (title, inner) if inner.is_empty() => title,
            (title, inner) => format!("{title} [{inner}]"),
        });
        titles.collect::<Vec<_>>().join("; ")
    }
    let text = layout.replace("BODY\n", BODY);
    let variant = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_lossless(&text, "");
    let found = below(&text, &root(&text, ""));
    assert_eq!(below(&variant, &root(&variant, "")), found, "with CRLF");
    found
}

#[test]
fn markup_of_any_kind_gives_headings_with_their_levels_but_not_inside_code() {
    let layouts = [
        "==Jobs==\nBODY\n# first\n# second\n=== '''Parked''' [[Job|jobs]] ===\n<pre>\n==Code==\n</pre>\nBODY\n== Workers ==\nBODY\n",
        "h1. Jobs\nBODY\nh2. Parked jobs\n{code:sh}\nh1. Code\n{code}\nBODY\nh1. Workers\nBODY\n",
        "\\section{Jobs}\\label{a}\nBODY\n\\subsection*[Short]{\\emph{Parked}\n  jobs\\label{b}}\n\\begin{verbatim}\n\
         \\section{Code}\n\\end{verbatim}\n% \\section{Old}\nBODY\n\\section{Workers}\nBODY\n",
        "== Jobs\n\nBODY\n\n[[parked]]\n=== Parked jobs\n\n----\n\n== Code\n----\n\n* item\n\nBODY\n\n== Workers\nBODY\n",
        "* Jobs\nBODY\n** Parked jobs\n#+begin_src\n* Code\n#+end_src\nBODY\n* Workers\nBODY\n",
    ];
    for layout in layouts {
        assert_eq!(headings(layout), "Jobs [Parked jobs]; Workers", "{layout}");
        assert_eq!(root(&layout.replace("BODY\n", BODY), "").format.kind, Kind::Prose, "{layout}");
    }
}

#[test]
fn the_banners_of_a_log_do_not_make_it_a_wiki() {
    let step =
        |n| format!("=== Step {n} ===\n2026-03-01 10:00:0{n} INFO the worker took a job from the queue\n");
    assert_eq!(root(&(0..9).map(step).collect::<String>(), "").format.kind, Kind::Log);
}

#[test]
fn numbered_headings_need_no_blank_lines() {
    let paper = "Kettle\nAbstract\nBODY\n1 Jobs\nBODY\n2 Workers\n2.1 Leases\nBODY\n2.2 Retries\nBODY\n3 Results\nBODY\nReferences\nBODY\n";
    let expected = "Abstract; 1 Jobs; 2 Workers [2.1 Leases; 2.2 Retries]; 3 Results; References";
    assert_eq!(headings(paper), expected);

    let numbers_apart =
        ["1 J", "2 W", "2.1 L", "2.2 R", "3 R"].iter().fold(paper.to_owned(), |text, start| {
            text.replace(&format!("\n{start}"), &format!("\n\n{}", start.replace(' ', "\n\n")))
        });
    assert_eq!(headings(&numbers_apart), expected);

    let roman = "I. JOBS\nBODY\nII. WORKERS\nA. Leases\nBODY\nB. Retries\nBODY\nIII. RESULTS\nBODY\n";
    assert_eq!(headings(roman), "I. JOBS; II. WORKERS [A. Leases; B. Retries]; III. RESULTS");
}

#[test]
fn list_items_running_heads_and_page_numbers_are_no_headings() {
    let paper = "1. Jobs\nBODY\n1\n\x0cKettle Manual\nBODY\n2. Workers\nDo this:\n1. Open the lid\n2. Fill it\n3. Wait\nBODY\n\
                 2\n\x0c2. Workers\nBODY\nas is shown in Section\n2.1 of the guide, where the whole of the matter is set out at length for\n\
                 those who care.\n3\n\x0cKettle Manual\nBODY\n3. Results\nBODY\n4\n\x0cKettle Manual\nBODY\n";
    assert_eq!(headings(paper), "1. Jobs; 2. Workers; 3. Results");
    assert_eq!(headings("BODY\n1. Open the lid\n2. Fill it\n3. Wait\nBODY\n"), "");

    let pages = "JOBS\n\nBODY\n\n\x0cKETTLE MANUAL\n\nBODY\n\nWORKERS\n\nBODY\n\n\x0cKETTLE MANUAL\n\nBODY\n";
    assert_eq!(headings(pages), "JOBS; WORKERS");
}

#[test]
fn a_section_is_not_put_under_a_chapter_that_it_is_no_part_of() {
    let paper = "1 Jobs\n1.1 Queues\nBODY\nBODY\n1.2 Parking\nBODY\n2.1 Leases\nBODY\n2.2 Retries\nBODY\n";
    assert_eq!(headings(paper), "1 Jobs [1.1 Queues; 1.2 Parking]; 2.1 Leases; 2.2 Retries");
}

#[test]
fn one_of_several_numberings_does_not_take_in_the_others() {
    let paper = "1.1 Queues\nBODY\n1.2 Parking\nBODY\n1.3 Leases\nBODY\n";
    let longer = paper.replace("BODY\n", &"BODY\n".repeat(9));
    assert_eq!(headings(&(longer + &paper.repeat(3))), "");
}

#[test]
fn the_entries_of_a_table_of_contents_are_no_headings() {
    let titles = ["1. Jobs", "2. Workers", "3. Results", "4. Limits"];
    let document = |entry: &str, heading: &str| {
        let entries = titles.map(|title| entry.replace("TITLE", title)).concat();
        entries + &titles.map(|title| heading.replace("TITLE", title) + "BODY\n\n").concat()
    };
    let layouts = [
        ("TITLE\n\n", "TITLE\n\n"),
        ("TITLE 12\n\n", "TITLE\n\n"),
        ("TITLE . . . . . . 12\n", "TITLE\n"),
        ("TITLE 12\n", "TITLE\n"),
        ("TITLE\n\n12\n\n", "TITLE\n"),
        ("### [TITLE](#part)\n", "## TITLE\n\n"),
        ("## TITLE ........ 12\n\n", "## TITLE\n\n"),
        ("<h2><a href=\"#part\">TITLE</a></h2>\n", "<h2>TITLE</h2>\n<p>"),
    ];
    for (entry, heading) in layouts {
        let text = document(entry, heading);
        assert_eq!(headings(&text), titles.join("; "), "{text}");
    }
}

#[test]
fn what_follows_a_table_of_contents_is_no_part_of_it() {
    let text = "## Contents\n\n- [Jobs](#jobs)\n\n### Jobs\n\nBODY\n\n### Workers\n\nBODY\n";
    assert_eq!(headings(text), "Contents; Jobs; Workers");
}

#[test]
fn headings_with_no_text_are_still_headings() {
    let text = "## Next\n### Added\n### Changed\n### Fixed\n## Old\n### Added\nBODY\n### Changed\nBODY\n## Older\n### Added\nBODY\n";
    assert_eq!(headings(text), "Next [Added; Changed; Fixed]; Old [Added; Changed]; Older [Added]");
}

#[test]
fn the_title_of_a_box_is_no_heading() {
    let layouts = [
        "### Jobs\n\nBODY\n\n### Note\n\nMind the gap.\n\n### Workers\n\nBODY\n\n#### ⚠️ **Warning:**\n\nIt is hot.\n",
        "<h3>Jobs</h3><p>BODY\n<div class=\"admonition\"><h3>Mind this</h3><p>A gap.</p></div>\
         <h3>Workers</h3><p>BODY\n<h3>Tip</h3><p>It is hot.</p>",
        "Jobs\n====\n\nBODY\n\nNOTE\n\nMind the gap.\n\nWorkers\n=======\n\nBODY\n\nWARNING\n\nIt is hot.\n",
    ];
    for layout in layouts {
        assert_eq!(headings(layout), "Jobs; Workers", "{layout}");
    }
}

#[test]
fn a_section_may_be_called_as_a_box_is() {
    assert_eq!(headings("## Jobs\n\nBODY\n\n## Warning\n\nBODY\n"), "Jobs; Warning");
    let levels = "### Error\n\nBODY\n\n### Warning\n\nBODY\n\n### Info\n\nBODY\n";
    assert_eq!(headings(levels), "Error; Warning; Info");
}

#[test]
fn a_summary_does_not_repeat_its_title() {
    let text = "## Parked jobs[¶](#a)\n\nThis section describes parked jobs. They wait for an operator to act.\n\n\
                ## Leases\n\nSee the following example:\n";
    let labels: Vec<_> = children(text, &root(text, "")).iter().map(|section| label(text, section)).collect();
    let lines: Vec<_> = labels.iter().map(|label| (label.title.as_str(), label.summary.as_str())).collect();
    assert_eq!(lines, [("Parked jobs", "They wait for an operator to act."), ("Leases", "")]);
}
