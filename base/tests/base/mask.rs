//! Secrets in text and in arguments.

use foldout_base::mask::Mask;
use serde_json::{Value, json};

fn mask() -> Mask {
    Mask::new([("X_KEY", "planted-value"), ("PWD", "/home/work"), ("Authorization", "Bearer in-a-header")])
}

#[test]
fn secrets_in_text_are_hidden() {
    for (text, wanted) in [
        ("a planted-value, in-a-header", "a ***, ***"),
        ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: ***' x"),
        ("postgres://app:p@ss@db/x", "postgres://app:***@db/x"),
        ("http://h/?q=1&access_token=abc&r=2", "http://h/?q=1&access_token=***&r=2"),
        ("DB_PASS='a b' STRIPE_KEY=c run --api-key d", "DB_PASS=*** STRIPE_KEY=*** run --api-key ***"),
        (r#"{"password": "a \" b", "n": 1}"#, r#"{"password": ***, "n": 1}"#),
        (r#"[1] client_secret — "abc""#, "[1] client_secret — ***"),
        ("use ghp_0123456789abcdefghij now", "use *** now"),
        ("-----BEGIN RSA PRIVATE KEY-----\ncut off", "***"),
    ] {
        assert_eq!(mask().text(text), wanted);
    }
}

#[test]
fn secrets_in_arguments_are_hidden_at_any_depth() {
    let arguments = |secret: Value| {
        json!({
            "db": {"credentials": secret},
            "headers": [{"name": "X-Api-Key", "value": secret}],
            "argv": ["--token", secret, "push"],
        })
    };
    let masked = mask().json(&arguments(json!({"any": 1})).to_string());
    assert_eq!(masked, arguments(json!("***")).to_string());
}

#[test]
fn ordinary_arguments_stay() {
    let arguments = json!({
        "path": "/home/work/task-0123456789abcdef", "key": "PROJ-1", "max_tokens": 5, "author": "é",
        "url": "http://127.0.0.1:80/a?b=c", "text": "Basic set-up: the token is in a file",
    });
    assert_eq!(mask().json(&arguments.to_string()), arguments.to_string());
}

/// Commands whose words hold no spaces, each with `hunter2` for its secret.
const WITH_A_SECRET: [&str; 25] = [
    "curl -u me:hunter2 https://h/",
    "/usr/bin/curl -sSu me:hunter2 https://h/",
    "curl https://h/ -ume:hunter2",
    "curl --user me:hunter2 https://h/",
    "curl.exe --proxy-user=me:hunter2 https://h/",
    "mysql -u root -phunter2 shop",
    "mysqldump -p hunter2 shop",
    "mysql --password=hunter2 shop",
    "sudo docker exec -it db mariadb -uroot -phunter2 shop",
    "sshpass -p hunter2 ssh host",
    "sshpass -P prompt -phunter2 ssh host",
    "env SSHPASS=hunter2 sshpass -e ssh host",
    "redis-cli -h cache -a hunter2 ping",
    "docker login -u me -p hunter2 registry",
    "mongosh -u me -p hunter2 shop",
    "sqlcmd -S db -P hunter2 -Q go",
    "keytool -storepass hunter2 -list",
    "wget --http-password hunter2 https://h/",
    "aws configure set aws_secret_access_key hunter2 --profile",
    "get https://h/blob?sv=1&sig=hunter2%3D&se=2 now",
    "get https://h/o?X-Amz-Signature=hunter2&x=1 now",
    "get https://h/f?code=hunter2hunter2hunter2 now",
    "git clone https://hunter2hunter2hunter2@h/r.git there",
    "psql postgres://me:a/hunter2@db/shop -l",
    "migrate me:hunter2@tcp(db)/shop up",
];

const HARMLESS: [&str; 16] = [
    "mkdir -p build/out",
    "sort -u names.txt",
    "ssh -p 22 host",
    "sshpass -e ssh -p 22 host",
    "sshpass -f file scp -p a b",
    "docker run -u 1000:1000 -p 8080:80 image",
    "docker run --user app:app --name mysql -p 3306 image",
    "docker run -v data:/var/lib/mysql -p 3306:3306 mysql",
    "sudo -u mysql mkdir -p data",
    "mysql -u root -P 3306 -p -h db",
    "redis-cli -p 6379 ping",
    "curl -ooutput -A agent https://h/?design=1&key=PROJ-1",
    "psql -U me -p 5432 shop",
    "git push -u origin main",
    "unzip -p a.zip b",
    "npm view http://h:80/@scope/name",
];

/// The ways in which tools take a command.
fn forms(command: &str) -> [Value; 6] {
    let words: Vec<_> = command.split(' ').collect();
    [
        json!({"command": command}),
        json!({"argv": words}),
        json!({"command": words[0], "args": words[1..]}),
        json!({"command": words[0], "args": words[1..].join(" ")}),
        json!({"argv": ["sh", "-c", format!("cd x && {command}")]}),
        json!({"command": format!("docker exec box sh -c '{command}'")}),
    ]
}

#[test]
fn a_secret_option_is_hidden_in_every_form_of_command_and_the_rest_stays() {
    for command in WITH_A_SECRET {
        let last_word = command.rsplit(' ').next().unwrap();
        for form in forms(command) {
            let masked = mask().json(&form.to_string());
            assert!(masked.contains("***") && !masked.contains("hunter2"), "{masked}");
            assert!(masked.contains(last_word) || last_word.contains("hunter2"), "{masked}");
        }
    }
}

#[test]
fn the_same_letters_stay_in_other_programs() {
    for form in HARMLESS.into_iter().flat_map(forms) {
        assert_eq!(mask().json(&form.to_string()), form.to_string());
    }
}

#[test]
fn a_command_is_read_as_a_shell_reads_it() {
    for (text, wanted) in [
        ("curl -u 'me:a b' h | sort -u x", "curl -u '***' h | sort -u x"),
        ("curl -u me:\"a b\" h", "curl -u *** h"),
        ("mysql -p';a b' shop; mkdir -p x", "mysql -p*** shop; mkdir -p x"),
        ("mysql -p < dump.sql\nmkdir -p x", "mysql -p < dump.sql\nmkdir -p x"),
        ("curl \\\n  -H 'A: b;c' \\\n  -u me:x h", "curl \\\n  -H 'A: b;c' \\\n  -u *** h"),
        ("sshpass -p 1234 ssh -p 22 h", "sshpass -p *** ssh -p 22 h"),
        ("don't run `mysql -p'é'` yet", "don't run `mysql -p***` yet"),
        (r#"ssh h "mysql -p\"a b\" shop" && ls "x""#, r#"ssh h "mysql -p*** shop" && ls "x""#),
        (r#"{"ran":"mysql -px","in":"y"}"#, r#"{"ran":"mysql -p***","in":"y"}"#),
        (r#"run(["curl", "-u", "me:x", url])"#, r#"run(["curl", "-u", "***", url])"#),
        (r#""C:\bin\mysql.exe" -px"#, r#""C:\bin\mysql.exe" -p***"#),
        ("curl h 2>/dev/null -u me:x", "curl h 2>/dev/null -u ***"),
        ("curl -u 'me:cut of", "curl -u ***"),
        ("run --password   x", "run --password   ***"),
    ] {
        assert_eq!(mask().text(text), wanted);
    }
}

proptest::proptest! {
    #[test]
    fn no_text_makes_it_panic(text in r#"(curl|mysql| -u| -p|é|[ "'\\,;:=\n]){0,24}"#) {
        proptest::prop_assert!(mask().text(&text).len() <= 4 * text.len());
    }
}
