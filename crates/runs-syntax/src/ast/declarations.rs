//! AST nodes for declarations, their sections and fields, and types.

use rowan::ast::support;

use super::*;

choice! {
    Declaration {
        Type(TypeDecl), Enum(EnumDecl), Field(FieldDecl), Record(RecordDecl), Const(ConstDecl),
        Extend(ExtendDecl), Processor(ProcessorDecl), Bundle(BundleDecl), Network(NetworkDecl),
        Test(TestDecl),
    }
}

choice! {
    Type { Named(NamedType), Optional(OptionalType), List(ListType) }
}

nodes! {
    SourceFile {
        declarations -> [Declaration],
        /// The expression of a text given to [`crate::parse_expression`].
        expression -> Expr,
    }
    /// A game-defined number. All its keys are annotations here, `width:` included.
    TypeDecl { annotations -> [Annotation] }
    EnumDecl { members -> [Member] }
    Member { name -> Name, param_list -> ParamList, annotations -> [Annotation] }
    FieldDecl {}
    ConstDecl {}
    RecordDecl {}
    ExtendDecl {}
    ProcessorDecl {}
    BundleDecl { wires -> [Wires], outputs -> [BundleOutput] }
    NetworkDecl { phases -> [Phases], arcs -> [Arcs] }
    /// `test "title"` and its body. It has no name.
    TestDecl { title -> Literal, seed -> Seed, block -> Block }
    /// `seed: value`
    Seed { value -> Expr }

    /// `[T, N: number]`
    TypeParamList { params -> [TypeParam] }
    TypeParam { name -> Name, bound -> NameRef }
    /// Ports, or a member's fields, in brackets.
    ParamList { fields -> [Field] }
    /// `->` and the outputs after it. In `-> T` the field has no name.
    ResultList { fields -> [Field] }

    /// `fields:`, `inputs:` or another section of `name: type` lines.
    FieldList { fields -> [Field] }
    /// A `name: type` line with the lines under it, or the same in a signature.
    Field {}
    /// `default: value`
    DefaultValue { value -> Expr }
    /// `source: "path"` or `source: reference`
    Source { path -> Literal }
    /// `legend:`, which says what the characters of a text grid stand for.
    Legend { entries -> [LegendEntry] }
    /// `"#": value`
    LegendEntry { key -> Literal }
    /// `key: text` with any lines under it, or `(key: text)` after a type in a signature.
    Annotation { key -> Name }
    Preconditions { conditions -> [Expr] }
    /// `core:` and the body under it.
    Core { block -> Block }
    Wires { wires -> [Wire] }
    /// `- name: value`
    Wire { name -> Name, value -> Expr }
    /// A bundle's `output:` section.
    BundleOutput { statements -> [OutputStmt] }

    NamedType {}
    OptionalType { inner -> Type }
    /// A type and a run of brackets, of which the first is the outermost list.
    ListType { element -> Type, bounds -> [Bound] }
    /// `[]`, `[N]` or `[max: N]`
    Bound { length -> Expr }
}

/// Ordered as the sections are usually written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldListKind {
    Fields,
    Inputs,
    Outputs,
    Requires,
    Produces,
    State,
}

impl FieldListKind {
    const ALL: [Self; 6] =
        [Self::Fields, Self::Inputs, Self::Outputs, Self::Requires, Self::Produces, Self::State];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Fields => "fields",
            Self::Inputs => "inputs",
            Self::Outputs => "outputs",
            Self::Requires => "requires",
            Self::Produces => "produces",
            Self::State => "state",
        }
    }
}

/// A name with a type and an initial value: a field, a port, or a `field` or `const` declaration.
pub trait FieldLike: AstNode<Language = crate::RunsLanguage> {
    fn name(&self) -> Option<Name> {
        support::child(self.syntax())
    }

    fn ty(&self) -> Option<Type> {
        support::child(self.syntax())
    }

    fn equals(&self) -> Option<SyntaxToken> {
        token(self.syntax(), SyntaxKind::Eq)
    }

    /// The value after `=`.
    fn value(&self) -> Option<Expr> {
        support::child(self.syntax())
    }

    fn default(&self) -> Option<DefaultValue> {
        support::child(self.syntax())
    }

    fn source(&self) -> Option<Source> {
        support::child(self.syntax())
    }

    fn legends(&self) -> AstChildren<Legend> {
        support::children(self.syntax())
    }

    fn annotations(&self) -> AstChildren<Annotation> {
        support::children(self.syntax())
    }
}

impl FieldLike for Field {}
impl FieldLike for FieldDecl {}
impl FieldLike for ConstDecl {}

impl Declaration {
    pub fn name(&self) -> Option<Name> {
        support::child(self.syntax())
    }

    pub fn type_params(&self) -> Option<TypeParamList> {
        support::child(self.syntax())
    }

    pub fn param_list(&self) -> Option<ParamList> {
        support::child(self.syntax())
    }

    pub fn result_list(&self) -> Option<ResultList> {
        support::child(self.syntax())
    }

    /// Its fields or ports, however they are listed. Those of an enum's members are left out.
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        self.syntax().children().flat_map(|child| {
            use SyntaxKind::{FieldList, ParamList, ResultList};
            let is_list = matches!(child.kind(), FieldList | ParamList | ResultList);
            let listed = is_list.then(|| support::children(&child));
            Field::cast(child).into_iter().chain(listed.into_iter().flatten())
        })
    }

    pub fn field_lists(&self) -> AstChildren<FieldList> {
        support::children(self.syntax())
    }

    pub fn annotations(&self) -> AstChildren<Annotation> {
        support::children(self.syntax())
    }

    pub fn preconditions(&self) -> impl Iterator<Item = Expr> + use<> {
        support::children::<Preconditions>(self.syntax()).flat_map(|section| section.conditions())
    }
}

impl ProcessorDecl {
    /// The statements of the body, under `core:` or not.
    pub fn statements(&self) -> impl Iterator<Item = Stmt> + use<> {
        let blocks = self.0.children().filter_map(|child| match Core::cast(child.clone()) {
            Some(core) => core.block(),
            None => Block::cast(child),
        });
        blocks.flat_map(|block| block.statements())
    }
}

impl TestDecl {
    pub fn statements(&self) -> impl Iterator<Item = Stmt> + use<> {
        self.block().into_iter().flat_map(|block| block.statements())
    }
}

impl Field {
    pub fn inout(&self) -> Option<SyntaxToken> {
        token(&self.0, SyntaxKind::Keyword)
    }

    /// Whether it is in brackets or after `->`, and so has no lines under it.
    pub fn is_in_signature(&self) -> bool {
        let parent = self.0.parent().map(|parent| parent.kind());
        matches!(parent, Some(SyntaxKind::ParamList | SyntaxKind::ResultList))
    }
}

impl FieldList {
    /// Which section it is, or is meant to be if its key is misspelt.
    pub fn kind(&self) -> FieldListKind {
        let sections = FieldListKind::ALL.map(|kind| (kind.keyword(), kind));
        keyword_value(token(&self.0, SyntaxKind::Keyword), &sections)
    }
}

impl Source {
    pub fn reference(&self) -> Option<SyntaxToken> {
        token(&self.0, SyntaxKind::Text)
    }
}

impl LegendEntry {
    pub fn value(&self) -> Option<Expr> {
        support::children(&self.0).nth(1)
    }
}

impl Annotation {
    /// The text on the key's own line.
    pub fn text(&self) -> Option<SyntaxToken> {
        let children = self.0.children_with_tokens();
        let mut first_line = children.take_while(|child| child.kind() != SyntaxKind::Newline);
        first_line.find(|child| child.kind() == SyntaxKind::Text)?.into_token()
    }
}

impl Bound {
    pub fn is_max(&self) -> bool {
        token(&self.0, SyntaxKind::Keyword).is_some()
    }

    /// Whether the brackets are empty.
    pub fn is_open(&self) -> bool {
        let kinds = tokens(&self.0).map(|token| token.kind());
        self.0.first_child().is_none() && kinds.eq([SyntaxKind::LBracket, SyntaxKind::RBracket])
    }
}
