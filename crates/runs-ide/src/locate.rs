//! Maps a position to its declaration, syntax node and symbol, and a symbol to where it is
//! declared.

use std::ops::Range;

use indexmap::IndexSet;
use runs_analysis::{
    BUILT_IN_FUNCTIONS, Db, File, Item, ItemKind, Location, Package, SemanticInfo, Symbol,
    file_items, find, parse, semantic_info_of,
};
use runs_syntax::ast::{self, AstNode};
use runs_syntax::{RunsLanguage, SyntaxNode, SyntaxToken, TextRange, TextSize};
use runs_value::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FilePosition {
    pub file: File,
    pub offset: usize,
}

/// The classification of a name or a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SemanticKind {
    Item(ItemKind),
    Field,
    Member,
    Port,
    Local,
    TypeParameter,
    BuiltInType,
    BuiltInFunction,
    Prefix,
    Keyword,
    Snippet,
    Number,
    String,
    Comment,
}

/// A name in the source, and the symbol that it resolves to.
pub(crate) struct ResolvedName<'db> {
    pub(crate) item: Item<'db>,
    pub(crate) info: &'db SemanticInfo,
    pub(crate) symbol: &'db Symbol,
    /// With its prefix or its quotes.
    pub(crate) range: Range<usize>,
}

/// The declaration that a position is in or follows.
pub(crate) fn item_at(
    db: &dyn Db,
    FilePosition { file, offset }: FilePosition,
) -> Option<Item<'_>> {
    let items = file_items(db, file);
    items[..items.partition_point(|item| usize::from(item.range(db).start()) <= offset)]
        .last()
        .copied()
}

pub(crate) fn named_at(db: &dyn Db, position: FilePosition) -> Option<ResolvedName<'_>> {
    let item = item_at(db, position)?;
    let info = semantic_info_of(db, item);
    let (site, range) = SemanticInfo::site_at(db, item, &info.occurrences, position.offset)?;
    // The output of `-> T` is declared where its name would be.
    let symbol = &info.occurrences[&site].symbol;
    (!range.is_empty()).then_some(ResolvedName { item, info, symbol, range })
}

/// The symbols that are aliases of this one, within a declaration: a name that
/// several branches bind, and an output as a field of its call's result.
pub(crate) fn aliases(
    db: &dyn Db,
    package: Package,
    info: &SemanticInfo,
    symbol: &Symbol,
) -> IndexSet<Symbol> {
    let is_alias = |link: &&(Symbol, Symbol)| match link {
        (Symbol::Local(..), Symbol::Local(..)) => true,
        (Symbol::ShapeField(..), port @ Symbol::Part(..)) => {
            kind_of(db, package, port) == Some(SemanticKind::Port)
        }
        _ => false,
    };
    connected(symbol, info.linked_names.iter().filter(is_alias))
}

/// A symbol, and its connected component in the graph of name links.
pub(crate) fn connected<'a>(
    start: &Symbol,
    links: impl Iterator<Item = &'a (Symbol, Symbol)>,
) -> IndexSet<Symbol> {
    let mut neighbours = rustc_hash::FxHashMap::<_, Vec<_>>::default();
    for (a, b) in links {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let mut reached = IndexSet::from([start.clone()]);
    let mut next = 0;
    while let Some(symbol) = reached.get_index(next) {
        reached.extend(
            neighbours
                .get(symbol)
                .into_iter()
                .flatten()
                .map(|&other| other.clone())
                .collect::<Vec<_>>(),
        );
        next += 1;
    }
    reached
}

/// The declaration that a symbol is, or is a part of.
pub(crate) fn owner<'db>(db: &'db dyn Db, package: Package, symbol: &Symbol) -> Option<Item<'db>> {
    match symbol {
        Symbol::Item(name)
        | Symbol::Part(name, _)
        | Symbol::MemberField(name, ..)
        | Symbol::Local(name, _) => find(db, package, name),
        Symbol::ShapeField(..) | Symbol::BuiltIn(_) => None,
    }
}

pub(crate) fn declaration(db: &dyn Db, package: Package, symbol: &Symbol) -> Option<Location> {
    let owner = owner(db, package, symbol)?;
    match symbol {
        Symbol::Part(_, part) => owner.part_location(db, part),
        Symbol::MemberField(_, member, field) => owner.member_field_location(db, member, field),
        Symbol::Local(_, site) => Some(owner.locate(db, *site)),
        _ => Some(owner.name_location(db)),
    }
}

pub(crate) fn kind_of(db: &dyn Db, package: Package, symbol: &Symbol) -> Option<SemanticKind> {
    Some(match symbol {
        Symbol::Item(_) => SemanticKind::Item(owner(db, package, symbol)?.kind(db)),
        Symbol::Part(..) => kind_of_parts(owner(db, package, symbol)?.kind(db)),
        Symbol::Local(..) if is_type_parameter(db, package, symbol) => SemanticKind::TypeParameter,
        Symbol::Local(..) => SemanticKind::Local,
        Symbol::MemberField(..) | Symbol::ShapeField(..) => SemanticKind::Field,
        Symbol::BuiltIn(name) if name == "slot" => SemanticKind::Local,
        Symbol::BuiltIn(name) if BUILT_IN_FUNCTIONS.iter().any(|f| f.name == name) => {
            SemanticKind::BuiltInFunction
        }
        Symbol::BuiltIn(_) => SemanticKind::BuiltInType,
    })
}

fn is_type_parameter(db: &dyn Db, package: Package, local: &Symbol) -> bool {
    let generic = owner(db, package, local).filter(|owner| owner.is_generic(db));
    let declared = generic.and_then(|owner| {
        let at = declaration(db, package, local)?;
        node_around::<ast::TypeParam>(db, owner.file(db), &at.range)
    });
    declared.is_some()
}

/// Where a field of an enum's member is declared.
pub(crate) fn member_field_syntax(
    db: &dyn Db,
    owner: Item<'_>,
    member: &str,
    field: &str,
) -> Option<ast::Field> {
    node_around(db, owner.file(db), &owner.member_field_location(db, member, field)?.range)
}

pub(crate) fn kind_of_parts(owner: ItemKind) -> SemanticKind {
    match owner {
        ItemKind::Enum => SemanticKind::Member,
        _ if owner.is_code() => SemanticKind::Port,
        _ => SemanticKind::Field,
    }
}

impl ResolvedName<'_> {
    /// The name alone, without a prefix or quotes.
    pub(crate) fn identifier(&self, db: &dyn Db) -> (Name, Range<usize>) {
        let text = &self.item.file(db).source(db).text;
        let range = identifier_in(text, self.range.clone());
        (text[range.clone()].into(), range)
    }
}

/// The name in a range that may also hold a prefix or quotes.
pub(crate) fn identifier_in(text: &str, range: Range<usize>) -> Range<usize> {
    let written = text[range.clone()].trim_end_matches(['"', '\'']);
    range.start + written.trim_end_matches(is_name_char).len()..range.start + written.len()
}

pub(crate) fn is_name_char(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub(crate) fn root(db: &dyn Db, file: File) -> SyntaxNode {
    parse(db, file).syntax()
}

/// The innermost node of a type around a range.
pub(crate) fn node_around<N: AstNode<Language = RunsLanguage>>(
    db: &dyn Db,
    file: File,
    range: &Range<usize>,
) -> Option<N> {
    root(db, file).covering_element(text_range(range)).ancestors().find_map(N::cast)
}

pub(crate) fn syntax_of(db: &dyn Db, item: Item<'_>) -> Option<ast::Declaration> {
    node_around(db, item.file(db), &item.range(db).into())
}

/// The token that ends at an offset, or that it is inside.
pub(crate) fn token_before(
    db: &dyn Db,
    FilePosition { file, offset }: FilePosition,
) -> Option<SyntaxToken> {
    root(db, file).token_at_offset(text_size(offset)).left_biased()
}

pub(crate) fn range_of(node: &impl AstNode<Language = RunsLanguage>) -> Range<usize> {
    node.syntax().text_range().into()
}

pub(crate) fn text_range(range: &Range<usize>) -> TextRange {
    TextRange::new(text_size(range.start), text_size(range.end))
}

pub(crate) fn text_size(offset: usize) -> TextSize {
    TextSize::new(offset as u32)
}
