//! A view holds as many shapes in `runs eval` and in tests as it does in the player.

use crate::support::Project;

const SOURCE: &str = "\
network tick
  state:
    count: int

processor draw(count: int) -> dots: view:circle[], caption: int
  caption = count
  for i in range(count):
    list:push(dots, { center = { x = i as float, y = 0 }, radius = 1 })

processor other(count: int) -> int[]
  for i in range(count):
    list:push(result, i)
";

fn stars() -> Project {
    let manifest = "[package]\nprefix = \"stars\"\n[game]\nview = \"draw\"\n";
    Project::new(&[("runs.toml", manifest), ("game.runs", SOURCE)])
}

#[test]
fn eval_gives_only_the_view_its_bounds() {
    let project = stars();
    let eval = |name, count: u32| {
        project.run(&["eval", ".", name, "--inputs", &format!(r#"{{"count": {count}}}"#)])
    };
    assert_eq!(eval("stars:draw", 1025).json(0)["dots"].as_array().unwrap().len(), 1025);
    assert_eq!(eval("draw", 65_537).json(3)["fault"]["kind"], "list-bound");
    assert_eq!(eval("other", 1025).json(3)["fault"]["kind"], "list-bound");
}

#[test]
fn both_kinds_of_test_have_them_too() {
    let project = stars();
    let cases = r#"{"processor": "draw", "cases": [
        {"inputs": {"count": 65536}, "expected_outputs": {"caption": 65536}},
        {"inputs": {"count": 65537}, "expected_fault": "list-bound"}]}"#;
    project.write("tests/draw.json", cases);
    let test = "test \"crowded\"\n  count = 65536\n  let scene = draw(count)\n  expect len(scene.dots) == count\n";
    project.write("tests/draw.runs", test);
    let outcome = project.run(&["test"]);
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    project.edit("tests/draw.runs", "65536", "65537");
    assert!(project.run(&["test"]).stdout.contains("fault[list-bound]"));
}
