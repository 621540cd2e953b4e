//! Command lines, as `sh` reads them.

use command_line::syntax::{Condition, Target, parse, quote};

/// The line written out again, with each word in angle brackets and 7 for `$?`.
fn read(line: &str) -> Result<String, &'static str> {
    let mut text = String::new();
    for pipeline in parse(line)? {
        text += match pipeline.condition {
            Condition::Always => ";",
            Condition::AfterSuccess => "&&",
            Condition::AfterFailure => "||",
        };
        for (index, command) in pipeline.commands.iter().enumerate() {
            text += if index > 0 { "|" } else { "" };
            text.extend(
                command
                    .words
                    .iter()
                    .map(|word| format!("<{}>", word.expand(7))),
            );
            text.extend(
                command
                    .redirections
                    .iter()
                    .map(|(number, target)| match target {
                        Target::Read(path) => format!(" {number} reads {}", path.expand(7)),
                        Target::Create(path) => format!(" {number} creates {}", path.expand(7)),
                        Target::Append(path) => format!(" {number} appends {}", path.expand(7)),
                        Target::Stream(other) => format!(" {number} is {other}"),
                    }),
            );
        }
        text += if pipeline.is_background { "&" } else { "" };
    }
    Ok(text)
}

#[test]
fn quotes_operators_and_redirections() {
    let lines = [
        ("", ""),
        (
            r#"a 'b  c' "say \"hi\"" d\ e '' x"y"'z'"#,
            r#";<a><b  c><say "hi"><d e><><xyz>"#,
        ),
        (
            r#"a $? "$?" '$?' \$? $ 5$ "\n" * #"#,
            r";<a><7><7><$?><$?><$><5$><\n><*><#>",
        ),
        ("a|b;c&&d || e\n\nf & g;", ";<a>|<b>;<c>&&<d>||<e>;<f>&;<g>"),
        (
            "a>f 2>&1 <'g h' b 2>>e",
            ";<a><b> 1 creates f 2 is 1 0 reads g h 2 appends e",
        ),
        (
            "echo a2>f '2'>g '>' \"|\"",
            ";<echo><a2><2><>><|> 1 creates f 1 creates g",
        ),
    ];
    for (line, meaning) in lines {
        assert_eq!(read(line).as_deref(), Ok(meaning), "{line}");
    }
}

#[test]
fn what_the_shell_lacks_is_refused() {
    let lines = [
        "a 'b",
        "a \"b",
        "| a",
        "a |",
        "a &&",
        "a ;; b",
        "a >",
        "a > | b",
        "a << end",
        "a >&3",
        "a $HOME",
        "a \"${b}\"",
        "a $(b)",
        "a `b`",
        "a && b &",
    ];
    for line in lines {
        assert!(read(line).is_err(), "{line}");
    }
}

#[test]
fn any_quoted_text_is_one_word() {
    let text = String::from_iter((' '..='~').chain("\t$?é".chars()));
    assert_eq!(read(&quote(&text)), Ok(format!(";<{text}>")));
}
