//! The kinds of token and node, and rowan's tree types specialised to them.

pub type SyntaxNode = rowan::SyntaxNode<RunsLanguage>;
pub type SyntaxToken = rowan::SyntaxToken<RunsLanguage>;
pub type SyntaxElement = rowan::SyntaxElement<RunsLanguage>;

/// Binds rowan's untyped tree to [`SyntaxKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RunsLanguage {}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident),* $(,)?) => {
        /// What a token or node is. [`crate::ast`] describes the nodes.
        ///
        /// A foreign spelling that the parser reports and then understands, such as `&&`, has
        /// the kind of what was meant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum SyntaxKind { $($(#[$doc])* $kind),* }

        const KINDS: &[SyntaxKind] = &[$(SyntaxKind::$kind),*];
    };
}

kinds! {
    /// Spaces and tabs, or a byte order mark.
    Whitespace,
    /// One `\n`, `\r\n` or `\r`.
    Newline,
    Comment,

    Ident,
    /// An ordinary word that has a special meaning where it stands: `record`, `inputs`, `max`.
    Keyword,
    IntNumber, FloatNumber, FixedNumber, Str,
    /// The free text of an annotation, or the reference after `source:`, within one line.
    Text,
    /// A malformed number, or text that is no token.
    Unknown,

    LetKw, OutputKw, IfKw, ThenKw, ElifKw, ElseKw, ForKw, InKw, FromKw, BreakKw, WithKw, AsKw,
    NotKw, AndKw, OrKw, TrueKw, FalseKw, NoneKw,

    LParen, RParen, LBracket, RBracket, LBrace, RBrace,
    Comma, Colon, Semicolon, Dot, DotDot, Question, Arrow,
    /// The parser joins this from two `?`, which in the type `int??` stay apart.
    QuestionQuestion,
    Plus, Minus, Star, Slash, Percent, PlusPlus, Shl, Shr, Rotr, Amp, Caret, Pipe, Tilde,
    EqEq, NotEq, Lt, LtEq, Gt, GtEq,
    Eq, PlusEq, MinusEq, StarEq, SlashEq,
    /// A compound assignment that RUNS lacks, such as `%=`.
    OtherEq,
    AmpAmp, PipePipe, Bang,
    /// What the parser sees at the end of a line or of the text. Never in a tree.
    End,

    SourceFile,
    TypeDecl, EnumDecl, FieldDecl, RecordDecl, ConstDecl, ExtendDecl, ProcessorDecl, BundleDecl,
    NetworkDecl, TestDecl,
    TypeParamList, TypeParam, ParamList, ResultList, Seed,
    Name, NameRef, Member, Field, DefaultValue, Source, Legend, LegendEntry, Annotation,
    FieldList, Preconditions, Core, Wires, Wire, BundleOutput,
    NamedType, OptionalType, ListType, Bound,
    Block, LetStmt, OutputStmt, AssignStmt, CallStmt, IfStmt, Branch, ForStmt, Carried, BreakStmt,
    ContinueStmt, ReturnStmt, MatchStmt, MatchArm, ExpectStmt, AdvanceStmt, ErrorStmt,
    Literal, NameExpr, DotExpr, ParenExpr, ListExpr, RepeatExpr, RecordExpr, Entry, IndexStep,
    FieldExpr, IndexExpr, CallExpr, ArgList, WithExpr, UnaryExpr, CastExpr, BinaryExpr, IfExpr,
    IfArm, RefExpr, IsExpr, ComprehensionExpr, ErrorExpr,
    Phases, Arcs, Step, Guard, Target, Dispatch, Order, Iterate, Skip, Remove, Binds, Bind,
    /// Tokens that the parser passed over after reporting an error.
    Skipped,
}

impl SyntaxKind {
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Whitespace | Self::Newline | Self::Comment)
    }

    /// Whether this is one of the words that can never be a name.
    pub fn is_reserved(self) -> bool {
        (Self::LetKw..=Self::NoneKw).contains(&self)
    }

    /// The kind of `word`: a reserved word's own, else [`SyntaxKind::Ident`].
    pub fn of_word(word: &str) -> Self {
        match word {
            "let" => Self::LetKw,
            "output" => Self::OutputKw,
            "if" => Self::IfKw,
            "then" => Self::ThenKw,
            "elif" => Self::ElifKw,
            "else" => Self::ElseKw,
            "for" => Self::ForKw,
            "in" => Self::InKw,
            "from" => Self::FromKw,
            "break" => Self::BreakKw,
            "with" => Self::WithKw,
            "as" => Self::AsKw,
            "not" => Self::NotKw,
            "and" => Self::AndKw,
            "or" => Self::OrKw,
            "true" => Self::TrueKw,
            "false" => Self::FalseKw,
            "none" => Self::NoneKw,
            _ => Self::Ident,
        }
    }

    pub(crate) fn is_word(self) -> bool {
        self == Self::Ident || self.is_reserved()
    }

    pub(crate) fn is_assignment(self) -> bool {
        (Self::Eq..=Self::OtherEq).contains(&self)
    }

    pub(crate) fn is_closer(self) -> bool {
        matches!(self, Self::RParen | Self::RBracket | Self::RBrace)
    }

    /// The bracket that closes this one.
    pub(crate) fn closer(self) -> Option<Self> {
        match self {
            Self::LParen => Some(Self::RParen),
            Self::LBracket => Some(Self::RBracket),
            Self::LBrace => Some(Self::RBrace),
            _ => None,
        }
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    fn from(kind: SyntaxKind) -> Self {
        Self(kind as u16)
    }
}

impl rowan::Language for RunsLanguage {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        KINDS[usize::from(raw.0)]
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.into()
    }
}
