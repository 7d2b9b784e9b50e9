//! Signature help: the inputs of the call that is being typed, and which one the cursor is at.

use std::ops::Range;

use runs_analysis::{BUILT_IN_FUNCTIONS, Db};
use runs_syntax::SyntaxKind;
use runs_syntax::ast::{self, AstNode, Documented};

use crate::callee::{Callee, callee_of};
use crate::display::{ShortSignature, declared_type, display_field, display_type, signature_of};
use crate::hover::documentation;
use crate::locate::{FilePosition, item_at, member_field_syntax, token_before};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    pub documentation: Option<String>,
    /// Where each input is in the label, in bytes, and its comment.
    pub inputs: Vec<(Range<usize>, Option<String>)>,
    /// It is past the inputs if there are too many arguments.
    pub active: usize,
}

pub fn signature_help(db: &dyn Db, position: FilePosition) -> Option<SignatureHelp> {
    let package = position.file.package(db);
    let (call, active) = open_call(db, position)?;
    let name = call.syntax().first_child()?.to_string();
    let callee = callee_of(db, item_at(db, position)?, &call);
    let (type_parameters, inputs, ending, documentation) = match callee {
        Some(Callee::Code(item)) => {
            let signature = signature_of(db, item)?;
            let short = ShortSignature::of(db, package, signature);
            let comments =
                signature.inputs.iter().map(|it| documentation(db, item, Some(&it.name)));
            let inputs = short.inputs.into_iter().zip(comments).collect();
            (short.type_parameters, inputs, short.results, documentation(db, item, None))
        }
        Some(Callee::Member { owner, name, fields }) => {
            let inputs = fields.iter().map(|field| {
                let syntax = member_field_syntax(db, owner, name, &field.name);
                (display_field(db, package, field), syntax.and_then(|it| it.documentation()))
            });
            let ending = format!(" -> {}", display_type(db, package, declared_type(db, owner)?));
            (String::new(), inputs.collect(), ending, documentation(db, owner, Some(name)))
        }
        None => {
            let built_in = BUILT_IN_FUNCTIONS.iter().find(|function| function.name == name)?;
            let has_start =
                name == "range" && (active > 0 || call.arguments()?.items().count() > 1);
            let inputs = if has_start { &["start", "end"] } else { built_in.inputs };
            let inputs: Vec<_> = inputs.iter().map(|&input| (input.to_owned(), None)).collect();
            (String::new(), inputs, String::new(), Some(built_in.documentation.to_owned()))
        }
    };
    let label = format!("{name}{type_parameters}(");
    let mut help = SignatureHelp { label, documentation, inputs: Vec::new(), active };
    for (input, comment) in inputs {
        help.label += if help.inputs.is_empty() { "" } else { ", " };
        help.inputs.push((help.label.len()..help.label.len() + input.len(), comment));
        help.label += &input;
    }
    help.label += &format!("){ending}");
    Some(help)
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
