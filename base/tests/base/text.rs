//! Lines, colour codes, words and host names.

use foldout_base::lines::{first_lines, head, head_lines, lines, non_blank_lines, tail_lines};
use foldout_base::words::{folded, for_each_word, is_stop_word, parts, stem};
use foldout_base::{ansi, net};

#[test]
fn lines_tile_their_range() {
    let source = "x\u{feff}a\r\n\n b";
    let found: Vec<_> =
        lines(source, 1..source.len()).map(|line| (line.start, line.end, line.text)).collect();
    assert_eq!(found, [(1, 7, "a"), (7, 8, ""), (8, 10, " b")]);
    assert_eq!(lines(source, 2..99).count(), 0);
    assert_eq!(non_blank_lines("a\n \nb\n").collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn a_lone_cr_ends_a_line_unless_it_redraws_one() {
    assert_eq!(non_blank_lines("a\rb\r\nc\r").collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!(non_blank_lines("10%\r90%\rdone\n").count(), 1);
    assert_eq!(non_blank_lines(&("10%\r90%\r".to_owned() + &"built\n".repeat(9000))).count(), 9000);
    assert_eq!(non_blank_lines(&("row\r".repeat(9000) + "\n")).count(), 9000);
    assert_eq!((head_lines("a\rb\rcde", 6), tail_lines("abc\rd\re", 5)), ("a\rb\r", "d\re"));
}

#[test]
fn a_limit_in_bytes_cuts_between_lines_or_characters() {
    let text = "één\ntwo\nthree";
    assert_eq!(head(text, 3), "é");
    assert_eq!(head_lines(text, 8), "één\n");
    assert_eq!(tail_lines(text, 7), "three");
    assert_eq!(first_lines(text, 0..text.len(), 8).count(), 1);
    assert_eq!(first_lines(text, 6..text.len(), usize::MAX).count(), 2);
}

#[test]
fn escape_sequences_go_and_text_stays() {
    for (text, plain) in [
        ("\x1b[38;5;1mred\x1b[m\x1b[?25l", "red"),
        ("\x1b]8;;http://example.org\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x1b]0;title\x07\x1b(Btext", "text"),
        ("\x1b]never closed\nnext", "\nnext"),
        ("a\x1b\nb\x1bé\x1b[31", "a\nbé"),
    ] {
        assert_eq!(ansi::strip(text), plain);
    }
}

#[test]
fn words_are_found_in_any_script() {
    let text = "naïve_x, 東京都 — 犬 2";
    let mut words = Vec::new();
    for_each_word(text, |range| words.push(&text[range]));
    assert_eq!(words, ["naïve_x", "東京", "京都", "犬", "2"]);
}

#[test]
fn forms_of_a_word_have_one_stem() {
    for (one, other) in [("Cafés", "cafe"), ("Straße", "STRASSE"), ("user_id", "userId"), ("книги", "книга")]
    {
        assert_eq!(stem(&folded(one)), stem(&folded(other)));
    }
    assert!(is_stop_word("the") && !is_stop_word("then"));
}

#[test]
fn identifiers_have_parts_and_hashes_have_none() {
    assert_eq!(parts("__getHTTPStatus_code"), ["get", "HTTP", "Status", "code"]);
    assert_eq!(parts("120ms"), ["120", "ms"]);
    assert_eq!(parts("3fa9c1"), ["3fa9c1"]);
}

#[test]
fn only_names_of_this_machine_are_loopback() {
    for host in ["localhost", "LocalHost", "127.8.0.1", "::1", "[::1]"] {
        assert!(net::is_loopback(host), "{host}");
    }
    for host in ["", "127.0.0.1.example", "0.0.0.0", "192.0.2.1", "[::]"] {
        assert!(!net::is_loopback(host), "{host}");
    }
}
