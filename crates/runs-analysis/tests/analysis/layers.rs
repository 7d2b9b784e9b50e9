//! The modules depend on each other in one direction, and inference builds no IR.

use std::fs;
use std::path::{Path, PathBuf};

/// The one module that earlier ones may use.
const SEAM: &str = "const_eval";

/// The types of `runs_ir` that are code, as opposed to types, values, names and operators.
const IR_CODE_TYPES: [&str; 16] = [
    "Arm",
    "Binding",
    "Block",
    "Call",
    "Dispatch",
    "Expr",
    "ExprKind",
    "Function",
    "Local",
    "LocalId",
    "Merge",
    "Place",
    "Projection",
    "Stmt",
    "StmtKind",
    "self",
];

#[test]
fn each_module_uses_only_those_before_it() {
    let lib = fs::read_to_string(source_root().join("lib.rs")).unwrap();
    let modules: Vec<_> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.contains(&SEAM));
    for (position, module) in modules.iter().enumerate() {
        for (path, code) in code_of(module) {
            for used in names_after(&code, "crate::") {
                let is_allowed = used == SEAM || modules[..=position].contains(&used);
                assert!(is_allowed, "{} uses `{used}`, which comes after it", path.display());
            }
        }
    }
}

#[test]
fn inference_and_the_readers_of_its_tables_name_no_ir() {
    for module in ["tables", "infer", "passes", "semantic_info"] {
        for (path, code) in code_of(module) {
            assert!(!code.contains("runs_ir as"), "{} renames `runs_ir`", path.display());
            for name in names_after(&code, "runs_ir::") {
                assert!(!IR_CODE_TYPES.contains(&name), "{} uses `{name}`", path.display());
            }
        }
    }
}

#[test]
fn lowering_reports_nothing() {
    for (path, code) in code_of("lower") {
        let reports = names_after(&code, "crate::").contains(&"diagnostic");
        assert!(!reports, "{} uses `diagnostic`", path.display());
    }
}

fn source_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The files of a module and of those inside it, without their comment lines.
fn code_of(module: &str) -> Vec<(PathBuf, String)> {
    let (mut files, mut pending) = (Vec::new(), vec![source_root().join(module)]);
    while let Some(stem) = pending.pop() {
        let path = stem.with_extension("rs");
        let text = fs::read_to_string(&path).unwrap();
        let inner = text.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
        pending.extend(inner.map(|name| stem.join(name)));
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        files.push((path, code.collect::<Vec<_>>().join("\n")));
    }
    files
}

/// The name that follows each `prefix`, or all the names in the braces that do.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let names = code.split(prefix).skip(1).flat_map(|rest| {
        let end = if rest.starts_with('{') { rest.find('}') } else { rest.find(is_separator) };
        rest[..end.unwrap_or(rest.len())].split(is_separator)
    });
    names.filter(|name| !name.is_empty()).collect()
}
