//! Each feature on a card game, which has short signatures, members with fields, tables, generics
//! and tests.

use expect_test::{Expect, expect};
use runs_analysis::{Code, file_diagnostics};
use runs_ide::*;

use crate::{Fixture, shown};

pub(crate) const CARDS: &str = include_str!("cards.runs");

const TICK: &str = "\
network tick
  state:
    pending: effect[max: 4]
    played: int[suit]
    gold: int = 5
  phases:
    - processor: spend(gold, 1)
      binds:
        _paid: .result
";

fn fixture(main: &str) -> Fixture {
    Fixture::with_ships(main, CARDS)
}

/// With the cursor before the first `at` of the cards' own file.
fn fixture_at(main: &str, at: &str) -> Fixture {
    Fixture::with_ships(main, &CARDS.replacen(at, &format!("$0{at}"), 1))
}

fn in_body(lines: &str) -> String {
    let header = "processor play(card: card, inout hand: card[max: 5], inout gold: int)\n";
    lines.lines().fold(header.to_owned(), |text, line| format!("{text}  {line}\n"))
}

/// For each source, what its first few completions would insert.
#[track_caller]
fn check_completions(sources: &[(String, usize)], expected: Expect) {
    let lines = sources.iter().map(|(source, most)| {
        let fixture = fixture(source);
        let items = completions(&fixture.db, fixture.position).items;
        let items = items.iter().take(*most).map(|item| item.plain_text().replace('\n', "⏎"));
        let line = source.lines().find(|line| line.contains("$0")).unwrap().trim();
        format!("{line}  =>  {}", Vec::from_iter(items).join(" | ")).trim_end().to_owned() + "\n"
    });
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn members_and_their_fields_are_completed() {
    let lines = [
        "match card.effect:\n  $0",
        "match card.effect:\n  heal:\n  nothing, $0\n  else:",
        "match card.effect:\n  damage:$0",
        "match card.effect:$0",
        "if gold > 0:$0",
        "match card.effect:\n  damage:\n    gold -= card.effect.$0",
        "if card.effect is $0",
        "if card.effect is not h$0",
        "if card.effect is heal and card.effect.$0",
        "gold = card.effect.$0",
        "hand[0].effect = $0",
        "hand[0].effect = effect.$0",
        "gold = WORTH[$0",
        "let t: int[suit] = { hearts = 1, $0 }",
        "let xs = [c.$0 for c in hand]",
        "let xs = [c for i, c in hand if $0",
        "for s in sui$0",
    ];
    check_completions(
        &lines.map(|it| (in_body(it), 4)),
        expect![[r#"
            $0  =>  nothing: | damage: | heal: | else:⏎
            nothing, $0  =>  damage:
            damage:$0  =>
            match card.effect:$0  =>
            if gold > 0:$0  =>
            gold -= card.effect.$0  =>  amount | twice
            if card.effect is $0  =>  nothing | damage | heal | not
            if card.effect is not h$0  =>  heal | nothing
            if card.effect is heal and card.effect.$0  =>  amount
            gold = card.effect.$0  =>
            hand[0].effect = $0  =>  nothing | damage(amount) | heal | card
            hand[0].effect = effect.$0  =>  nothing | damage(amount) | heal
            gold = WORTH[$0  =>  clubs | hearts | card | gold
            let t: int[suit] = { hearts = 1, $0 }  =>  clubs =
            let xs = [c.$0 for c in hand]  =>  cost | suit | effect
            let xs = [c for i, c in hand if $0  =>  c | card | gold | hand
            for s in sui$0  =>  suit
        "#]],
    );
}

#[test]
fn calls_and_statements_are_completed() {
    check_completions(
        &[
            (in_body("spe$0"), 1),
            (in_body("if spe$0"), 1),
            (in_body("let top = list:po$0"), 1),
            (in_body("list:pus$0"), 1),
            (in_body("if spend(&$0"), 9),
            (in_body("ret$0"), 1),
            (in_body("mat$0"), 1),
            (in_body("match card.suit:\n  clubs:\n    cont$0"), 1),
            (format!("{TICK}test \"t\"\n  $0"), 6),
            (format!("{TICK}test \"t\"\n  advance 1\n  expect $0"), 3),
            ("tes$0".into(), 1),
            ("processor p(\n  a: int,\n) -> int\n  $0".into(), 2),
            ("processor p(\n  a: int,\n  $0\n)\n".into(), 9),
            ("processor p[N: $0]".into(), 9),
            ("processor p[T](xs: $0".into(), 2),
            ("processor p[T](x: T) -> $0".into(), 2),
            ("enum e\n  a(b: su$0".into(), 1),
            (format!("{TICK}    - dispatch: pe$0"), 1),
            (format!("{TICK}    - dispatch: pending\n      $0"), 9),
        ],
        expect![[r#"
            spe$0  =>  spend(gold, price)
            if spe$0  =>  spend(&gold, price)
            let top = list:po$0  =>  list:pop(&xs)
            list:pus$0  =>  list:push(xs, x)
            if spend(&$0  =>  card | gold | hand
            ret$0  =>  return
            mat$0  =>  match value:⏎
            cont$0  =>  continue
            $0  =>  seed:  | gold | pending | played | expect  | advance 1
            expect $0  =>  gold | pending | played
            tes$0  =>  test "what it checks"⏎
            $0  =>  preconditions:⏎   | a
            $0  =>  inout
            processor p[N: $0]  =>  number
            processor p[T](xs: $0  =>  T | effect
            processor p[T](x: T) -> $0  =>  T | effect
            a(b: su$0  =>  suit
            - dispatch: pe$0  =>  pending
            $0  =>  order:  | arcs:⏎   | processor:  | network:
        "#]],
    );
}

#[test]
fn another_packages_private_names_are_not_offered() {
    let Fixture { mut db, packages, position } = fixture(&in_body("gold = phys:$0"));
    let library = packages[1].files(&db)[0];
    library.set_text(&mut db, "const _HIDDEN = 1\nconst SHOWN = _HIDDEN\nprocessor _helper()\n");
    let items = completions(&db, position).items;
    assert_eq!(Vec::from_iter(items.iter().map(|it| &it.label)), ["phys:SHOWN"]);
}

#[test]
fn hovers() {
    let long = "processor de$0al[T, N: number](inout pile: T[], inout hand: T[], count: N = 1) -> left: int, top: T?";
    let fixtures = [
        fixture(&in_body("spe$0nd(gold, 1)")),
        fixture(long),
        fixture("processor o$0ld[T]\n  inputs:\n    x: T\n"),
        fixture(&in_body("let _top = first_$0or(hand, card)")),
        fixture("processor twice[N: number](x: N$0) -> N\n  return x * 2"),
        fixture("field e: eff$0ect"),
        fixture(&in_body("hand[0].effect = dam$0age(1)")),
        fixture(&in_body("if card.effect is damage:\n  gold = card.effect.amo$0unt")),
        fixture(&in_body("gold = WOR$0TH[clubs]")),
        fixture(&in_body("go$0ld = 1")),
        fixture(&format!("{TICK}test \"t\"\n  expect pla$0yed[clubs] == 0")),
    ];
    let each = fixtures.map(|fixture| {
        let Hover { code, documentation, facts, .. } =
            hover(&fixture.db, fixture.position).unwrap();
        Vec::from_iter([code].into_iter().chain(documentation).chain(facts)).join("\n-- ") + "\n"
    });
    expect![[r#"
        processor game:spend(inout gold: int, price: int) -> bool
        -- Pays, if there is enough.

        processor game:deal[T, N: number](
          inout pile: T[],
          inout hand: T[],
          count: N = 1,
        ) -> left: int, top: T?

        processor game:old[T]
          inputs:
            x: T

        processor game:first_or[T](xs: T[], fallback: T) -> T
        -- Here `T` is `card`.

        N: number
        -- A type parameter of `game:twice`.

        enum game:effect
          nothing
          damage(amount: int, twice: bool = false)
          heal(amount: int = 1)
        -- It takes 24 bytes.

        game:effect.damage(amount: int, twice: bool = false)
        -- Hurts the other player.
        -- As an integer it is 1.

        amount: int
        -- Before armour.
        -- A field of `game:effect.damage`.

        const game:WORTH: int[suit] = { clubs = 1, hearts = 2 }

        gold: int
        -- An input and an output of `game:play`.

        played: int[suit]
        -- State of `game:tick`.
    "#]]
    .assert_eq(&each.join("\n"));
}

#[test]
fn signatures_of_members_and_generics() {
    let lines = [
        "hand[0].effect = damage($0",
        "hand[0].effect = effect.damage(1, $0)",
        "if spend(&gold, $0",
        "gold = first_or($0",
        "for i in range(1, $0",
    ];
    let each = lines.map(|line| {
        let fixture = fixture(&in_body(line));
        let help = signature_help(&fixture.db, fixture.position).unwrap();
        let (range, comment) = &help.inputs[help.active];
        format!("{} at `{}` {comment:?}\n", help.label, &help.label[range.clone()])
    });
    expect![[r#"
        damage(amount: int, twice: bool = false) -> effect at `amount: int` Some("Before armour.")
        effect.damage(amount: int, twice: bool = false) -> effect at `twice: bool = false` None
        spend(inout gold: int, price: int) -> bool at `price: int` None
        first_or[T](xs: T[], fallback: T) -> T at `xs: T[]` None
        range(start, end) at `end` None
    "#]]
    .assert_eq(&each.concat());
}

#[test]
fn hints_tokens_outline_and_folds() {
    let fixture = fixture(
        "enum turn
  draw(count: int)
processor pick[N: number](inout gold: int, xs: N[]) -> turn
  let paid = [x for x in xs if spend(&gold, 2)]
  match draw(len(paid)):
    draw:
      return (draw(1))
test \"picks\"
  expect(true)
",
    );
    let (db, file) = (&fixture.db, fixture.position.file);
    assert_eq!(fixture.errors(), [""; 0]);
    let mut text = fixture.text().to_owned();
    for hint in inlay_hints(db, file, 0..text.len()).iter().rev() {
        text.insert_str(hint.offset, &format!("«{}»", hint.label));
    }
    let tokens = semantic_tokens(db, file).into_iter();
    let mut tokens =
        Vec::from_iter(tokens.map(|it| format!("{} {:?}", &fixture.text()[it.range], it.kind)));
    tokens.sort();
    tokens.dedup();
    text += &(tokens.join(", ") + "\n");
    fn outline(entry: &OutlineEntry) -> String {
        let detail = entry.detail.as_ref().map_or(String::new(), |it| format!(": {it}"));
        let parts = Vec::from_iter(entry.parts.iter().map(outline)).join(", ");
        format!("{}{detail} [{parts}]", entry.name).replace(" []", "")
    }
    text.extend(document_outline(db, file).iter().map(|entry| outline(entry) + "\n"));
    let first_line = |fold: Fold| fixture.text()[fold.range].lines().next().unwrap().to_owned();
    text.extend(folds(db, file).into_iter().map(|fold| format!("folds: {}\n", first_line(fold))));
    expect![[r#"
        enum turn
          draw(count: int)
        processor pick[N: number](inout gold: int, xs: N[]) -> turn
          let paid«: N[]» = [x for x«: N» in xs if spend(&gold, «price:»2)]
          match draw(«count:»len(paid)):
            draw:
              return (draw(«count:»1))
        test "picks"
          expect(true)
        "picks" String, 1 Number, 2 Number, N TypeParameter, count Field, draw Member, enum Keyword, expect Keyword, for Keyword, gold Port, if Keyword, in Keyword, inout Keyword, int BuiltInType, len BuiltInFunction, let Keyword, match Keyword, number Keyword, paid Local, pick Item(Processor), processor Keyword, return Keyword, spend Item(Processor), test Keyword, true Keyword, turn Item(Enum), x Local, xs Port
        game:turn [draw [count: int]]
        game:pick [gold: int (inout), xs: N[] (inputs), result: turn (outputs)]
        "picks"
        folds: enum turn
        folds: processor pick[N: number](inout gold: int, xs: N[]) -> turn
        folds: match draw(len(paid)):
        folds: draw:
        folds: test "picks"
    "#]].assert_eq(&text);
}

#[test]
fn definitions_references_and_callers() {
    let main = in_body(
        "match card.effect:
  damage:
    gold = card.effect.amount + WORTH[hearts]
  heal:
    gold = card.effect.amount
  nothing:",
    ) + TICK
        + "test \"pays\"\n  expect spend(&gold, 1)\n";
    let mut out = String::new();
    for (fixture, name) in [
        (fixture_at(&main, "amount"), "a member's field"),
        (fixture_at(&main, "hearts"), "a table's key"),
        (fixture_at(&main, "gold"), "an inout port"),
        (fixture_at(&main, "T]"), "a type parameter"),
        (fixture(&main.replace(".result", ".res$0ult")), "an unnamed output"),
    ] {
        let (db, position) = (&fixture.db, fixture.position);
        assert_eq!(fixture.errors(), [""; 0]);
        out += &format!(
            "{name}, at {}",
            String::from_iter(definition(db, position).iter().map(shown))
        );
        let found = references(db, &fixture.packages, position);
        out.extend(found.iter().map(|it| format!("  {:?} {}", it.usage, shown(&it.location))));
    }
    let fixture = fixture_at(&main, "spend(");
    let callers = incoming_calls(&fixture.db, &fixture.packages, fixture.position);
    out.extend(callers.iter().map(|it| format!("called by {}\n", it.other.name)));
    expect![[r#"
        a member's field, at ships.runs: «amount»: int,  # Before armour.
          Read main.runs: gold = card.effect.«amount» + WORTH[hearts]
          Declare ships.runs: «amount»: int,  # Before armour.
        a table's key, at ships.runs: «hearts»
          Read main.runs: gold = card.effect.amount + WORTH[«hearts»]
          Declare ships.runs: «hearts»
          Read ships.runs: const WORTH: int[suit] = { clubs = 1, «hearts» = 2 }
        an inout port, at ships.runs: processor spend(inout «gold»: int, price: int) -> bool
          Declare ships.runs: processor spend(inout «gold»: int, price: int) -> bool
          Read ships.runs: if price > «gold»:
          Write ships.runs: «gold» -= price
        a type parameter, at ships.runs: processor first_or[«T»](xs: T[], fallback: T) -> T
          Declare ships.runs: processor first_or[«T»](xs: T[], fallback: T) -> T
          Read ships.runs: processor first_or[T](xs: «T»[], fallback: T) -> T
          Read ships.runs: processor first_or[T](xs: T[], fallback: «T») -> T
          Read ships.runs: processor first_or[T](xs: T[], fallback: T) -> «T»
        an unnamed output, at ships.runs: processor spend(inout gold: int, price: int) -> «»bool
          Read main.runs: _paid: .«result»
          Declare ships.runs: processor spend(inout gold: int, price: int) -> «»bool
        called by game:tick
        called by "pays"
    "#]]
    .assert_eq(&out);
}

#[test]
fn renames() {
    let main = in_body(
        "if card.effect is damage:
  gold = card.effect.amount + WORTH[hearts]
let _name = card.suit as string",
    ) + TICK
        + "test \"pays\"\n  played[hearts] = 1\n  advance 1\n  expect gold == 4\n";
    let mut out = String::new();
    for (mut fixture, names) in [
        (fixture_at(&main, "amount"), &["power", "force"][..]),
        (fixture_at(&main, "amount"), &["twice"]),
        (fixture_at(&main, "damage"), &["hit"]),
        (fixture_at(&main, "hearts"), &["cups"]),
        (fixture_at(&main, "gold"), &["purse"]),
        (fixture_at(&main, "T]"), &["Item"]),
        (fixture_at(&main, "price"), &["gold"]),
        (fixture_at(&main, "fallback"), &["xs"]),
        (fixture(&main.replace(".result", ".res$0ult")), &["paid"]),
        (fixture(&main.replace("expect gold", "expect $0gold")), &["coins"]),
        (fixture(&main.replace("pays", "pa$0ys")), &["title"]),
    ] {
        for new in names {
            let outcome = crate::rename::attempt(&fixture, fixture.position, new);
            let changed =
                outcome.map_or_else(|reason| reason + "\n", |edits| fixture.apply(&edits));
            out += &format!("{new}:\n{changed}");
            assert_eq!(fixture.errors(), [""; 0]);
        }
    }
    expect![[r#"
        power:
        main.runs|    gold = card.effect.power + WORTH[hearts]
        ships.runs|    power: int (was: amount),  # Before armour.
        force:
        main.runs|    gold = card.effect.force + WORTH[hearts]
        ships.runs|    force: int (was: power) (was: amount),  # Before armour.
        twice:
        `amount` cannot become `twice`: `game:effect` already has `twice`, at ships.runs:6
        hit:
        main.runs|  if card.effect is hit:
        ships.runs|  hit(
        ships.runs|    was: damage
        cups:
        main.runs|    gold = card.effect.amount + WORTH[cups]
        main.runs|  played[cups] = 1
        ships.runs|  cups
        ships.runs|    was: hearts
        ships.runs|const WORTH: int[suit] = { clubs = 1, cups = 2 }
        purse:
        ships.runs|processor spend(inout purse: int, price: int) -> bool
        ships.runs|  if price > purse:
        ships.runs|  purse -= price
        Item:
        ships.runs|processor first_or[Item](xs: Item[], fallback: Item) -> Item
        gold:
        `price` cannot become `gold`: `game:spend` already has `gold`, at ships.runs:22
        xs:
        `fallback` cannot become `xs`: `game:first_or` already has `xs`, at ships.runs:28
        paid:
        main.runs|        _paid: .paid
        ships.runs|processor spend(inout gold: int, price: int) -> paid: bool
        coins:
        main.runs|    coins: int = 5
        main.runs|      was: gold
        main.runs|    - processor: spend(coins, 1)
        main.runs|  expect coins == 4
        title:
        there is no name here
    "#]]
    .assert_eq(&out);
}

/// Each source has one diagnostic, and its last fix leaves no error.
#[test]
fn quick_fixes() {
    let sources = [
        in_body("match card.effect:\n  heal:\n    gold += 1"),
        in_body("match card.suit:\ngold = 1"),
        "const T: effect[suit] = { hearts = nothing }\n".into(),
        "const T: int[suit] = {}\n".into(),
        "processor roll(inout rng: math:rng) -> int\n  let die = math:random_int(rng, 1, 6)\n  return die.value + die.value\n".into(),
        in_body("if spend(gold, card.cost).result:\n  hand = []"),
        "processor p(n: int)\n  n += 1\n".into(),
        "processor p\n  inputs:\n    n: int\n  n += 1\n".into(),
        "processor p(n: int) -> bool\n  return spend(&n, 1)\n".into(),
        in_body("gold = draw(&hand, card)"),
        in_body("discard(hand, card.cost + 1)"),
        "processor p[T](xs: T[]) -> int\n  return size(xs)\n".into(),
        "processor p() -> int\n".into(),
        "processor p() -> a: int, b: effect\n  a = 1\n".into(),
    ];
    let each = sources.map(|source| {
        let mut fixture = fixture(&source);
        let (db, file) = (&fixture.db, fixture.position.file);
        let found = file_diagnostics(db, file).iter().filter(|it| it.code != Code::Unused);
        let [diagnostic] = Vec::from_iter(found)[..] else {
            panic!("{source}{:#?}", fixture.errors())
        };
        let fix = fixes(db, file, diagnostic).pop().unwrap_or_else(|| panic!("{diagnostic:#?}"));
        let changed = fixture.apply(&fix.edits);
        assert_eq!(fixture.errors(), [""; 0], "{}", fixture.text());
        format!("{}\n{changed}", fix.title)
    });
    expect![[r#"
        Add the missing cases
        main.runs|    nothing:
        main.runs|    damage:
        Add the missing cases
        main.runs|    clubs:
        main.runs|    hearts:
        Add the missing cases
        main.runs|const T: effect[suit] = { hearts = nothing, clubs = nothing }
        Add the missing cases
        main.runs|const T: int[suit] = { clubs = 0, hearts = 0 }
        Pass `&rng`, so that the call updates it
        main.runs|  let die = math:random_int(&rng, 1, 6)
        main.runs|  return die + die
        Pass `&gold`, so that the call updates it
        main.runs|  if spend(&gold, card.cost).result:
        Make `n` an output too
        main.runs|processor p(inout n: int)
        Make `n` an output too
        main.runs|  outputs:
        main.runs|    n: int
        Make `n` an output too
        main.runs|processor p(inout n: int) -> bool
        Create the Processor `draw`
        main.runs|
        main.runs|processor draw(inout hand: card[max: 5], card: card) -> int
        main.runs|  return 0
        Create the Processor `discard`
        main.runs|
        main.runs|processor discard(inout hand: card[max: 5], value2: int)
        Create the Processor `size`
        main.runs|
        main.runs|processor size[T](xs: T[]) -> int
        main.runs|  return 0
        Set `result`
        main.runs|  return 0
        Set `b`
        main.runs|  b = nothing
    "#]]
    .assert_eq(&each.concat());
}

#[test]
fn a_signature_is_respelt_from_its_own_lines() {
    let mut fixture = fixture_at("", "price");
    let mut out = String::new();
    for _ in 0..2 {
        let position =
            FilePosition { offset: fixture.text().find("price").unwrap(), ..fixture.position };
        let [fix] = &refactorings(&fixture.db, position)[..] else { panic!("{}", fixture.text()) };
        out += &format!("{}\n{}", fix.title, fixture.apply(&fix.edits));
        assert_eq!(fixture.errors(), [""; 0]);
    }
    assert_eq!(fixture.text(), CARDS);
    expect![[r#"
        List the ports under `inputs:` and `outputs:`
        ships.runs|processor spend
        ships.runs|  inputs:
        ships.runs|    gold: int
        ships.runs|    price: int
        ships.runs|  outputs:
        ships.runs|    gold: int
        ships.runs|    result: bool
        ships.runs|
        List the ports in brackets
        ships.runs|processor spend(inout gold: int, price: int) -> bool
    "#]]
    .assert_eq(&out);
    for fixture in [fixture_at("", "return false"), self::fixture("processor p$0(a: int, b)\n")] {
        assert_eq!(refactorings(&fixture.db, fixture.position), []);
    }
}
