//! Signature help: the inputs of the call that is being typed, and which one the cursor is at.

use std::ops::Range;

use runs_analysis::{BUILT_IN_FUNCTIONS, Db, Item, Package, lookup};
use runs_syntax::SyntaxKind;
use runs_syntax::ast::{self, AstNode};

use crate::display::{display_ports, signature_of};
use crate::hover::documentation;
use crate::locate::{FilePosition, token_before};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    pub documentation: Option<String>,
    /// Where each input is in the label, and its comment. The label is ASCII.
    pub inputs: Vec<(Range<usize>, Option<String>)>,
    /// It is past the inputs if there are too many arguments.
    pub active: usize,
}

pub fn signature_help(db: &dyn Db, position: FilePosition) -> Option<SignatureHelp> {
    let package = position.file.package(db);
    let (call, active) = open_call(db, position)?;
    let name = call.callee()?.syntax().to_string();
    let (inputs, ending, documentation) = match callee_of(db, package, &call) {
        Some(callee) => {
            let signature = signature_of(db, callee)?;
            let comments =
                signature.inputs.iter().map(|input| documentation(db, callee, Some(&input.name)));
            let inputs =
                display_ports(db, package, &signature.inputs).into_iter().zip(comments).collect();
            let outputs = display_ports(db, package, &signature.outputs).join(", ");
            (inputs, format!(") -> ({outputs})"), documentation(db, callee, None))
        }
        None => {
            let built_in = BUILT_IN_FUNCTIONS.iter().find(|function| function.name == name)?;
            let inputs: Vec<_> =
                built_in.inputs.iter().map(|&input| (input.to_owned(), None)).collect();
            (inputs, ")".to_owned(), Some(built_in.documentation.to_owned()))
        }
    };
    let mut help =
        SignatureHelp { label: format!("{name}("), documentation, inputs: Vec::new(), active };
    for (input, comment) in inputs {
        help.label += if help.inputs.is_empty() { "" } else { ", " };
        help.inputs.push((help.label.len()..help.label.len() + input.len(), comment));
        help.label += &input;
    }
    help.label += &ending;
    Some(help)
}

pub(crate) fn callee_of<'db>(
    db: &'db dyn Db,
    package: Package,
    call: &ast::CallExpr,
) -> Option<Item<'db>> {
    lookup(db, package, &call.callee()?.syntax().to_string()).filter(|item| item.kind(db).is_code())
}

/// The innermost call whose brackets are open at a position, and how many commas it has had.
fn open_call(db: &dyn Db, position: FilePosition) -> Option<(ast::CallExpr, usize)> {
    let mut token = token_before(db, position)?;
    // An unclosed call ends at its last token, and the spaces after that are outside it.
    while token.kind() == SyntaxKind::Whitespace {
        token = token.prev_token()?;
    }
    token.parent_ancestors().filter_map(ast::ArgList::cast).find_map(|arguments| {
        let elements = arguments.syntax().children_with_tokens();
        let before = elements
            .take_while(|element| usize::from(element.text_range().end()) <= position.offset);
        let kinds: Vec<_> = before.map(|element| element.kind()).collect();
        let commas = kinds.iter().filter(|&&kind| kind == SyntaxKind::Comma).count();
        let call = ast::CallExpr::cast(arguments.syntax().parent()?)?;
        (!kinds.contains(&SyntaxKind::RParen)).then_some((call, commas))
    })
}
