//! Every feature, at the end of every prefix of a file: what someone who types it goes through.

use runs_analysis::file_diagnostics;
use runs_ide::*;

use crate::{Fixture, in_arcs, in_body};

#[test]
fn every_feature_answers_while_a_file_is_typed() {
    let body = "let aim = if ship.target != none then ship.target else { x = 0, y = 1 } # é\nfor i in range(2) from n = 0:\n  let n = n + i\nship = ship with { mode = \"idle\", position.x = aim.x * n as float }";
    let bundle = "bundle b\ninputs:\n  s: ship\noutputs:\n  s: ship\nwires:\n  - hit: burn(s, 1)\noutput:\n  s.fuel = hit.ship.fuel\n";
    let whole = in_body(body)
        + bundle
        + &in_arcs("- guard: .fuel > 0\n  processor: burn(., cost)\n  binds:\n    _out: .stalled");
    type_out(Fixture::new(""), &whole);
}

#[test]
fn every_feature_answers_while_short_signatures_and_tests_are_typed() {
    let whole = "\
enum order
  go(by: int (was: n) = 1,  # é
    to: suit)
processor most[N: number](
  inout xs: N[suit],
) -> N?
  match go(1, clubs):
    go:
      return list:last([x for i, x in xs if i is not hearts]) ?? 0
test \"it\"
  seed: 1
  let gold = 2
  expect spend(&gold, WORTH[clubs])
";
    type_out(Fixture::with_ships("", crate::cards::CARDS), whole);
}

fn type_out(fixture: Fixture, whole: &str) {
    let Fixture { mut db, packages, position: FilePosition { file, .. } } = fixture;
    for (offset, _) in whole.char_indices() {
        let text = &whole[..offset];
        file.set_text(&mut db, text);
        let position = FilePosition { file, offset };
        let mut ranges = vec![completions(&db, position).range];
        ranges.extend(hover(&db, position).map(|it| it.range));
        ranges.extend(highlights(&db, position).into_iter().map(|it| it.location.range));
        ranges.extend(prepare_rename(&db, position));
        ranges.extend(selection_ranges(&db, position));
        ranges.extend(folds(&db, file).into_iter().map(|it| it.range));
        ranges.extend(document_outline(&db, file).into_iter().map(|it| it.range));
        ranges.extend(semantic_tokens(&db, file).into_iter().map(|it| it.range));
        ranges.extend(inlay_hints(&db, file, 0..offset).iter().map(|it| it.offset..it.offset));
        assert!(ranges.iter().all(|range| text.get(range.clone()).is_some()), "{text}");

        let mut places =
            [definition(&db, position), implementations(&db, &packages, position)].concat();
        places.extend(type_definition(&db, position));
        places.extend(incoming_calls(&db, &packages, position).into_iter().flat_map(|it| it.sites));
        let fixes_found =
            file_diagnostics(&db, file).iter().flat_map(|diagnostic| fixes(&db, file, diagnostic));
        let fixes_found = fixes_found.chain(refactorings(&db, position));
        places.extend(fixes_found.flat_map(|fix| fix.edits).map(|(at, _)| at));
        assert!(places.iter().all(|at| at.file.text.get(at.range.clone()).is_some()), "{text}");
        assert!(
            signature_help(&db, position).is_none_or(|help| help
                .inputs
                .iter()
                .all(|it| help.label.get(it.0.clone()).is_some())),
            "{text}"
        );
    }
}
