//! AST nodes for the phases and arcs of a Network.

use super::*;

nodes! {
    /// `phases:` and its items, or the items that stand right under a lone `guard:`.
    Phases { steps -> [Step] }
    Arcs { steps -> [Step] }
    /// A `- ` item: a phase under [`Phases`], an arc under [`Arcs`]. It has at most one of
    /// `target`, `skip`, `remove`, `arcs` and `phases`.
    Step {
        guard -> Guard,
        target -> Target,
        binds -> Binds,
        skip -> Skip,
        remove -> Remove,
        dispatch -> Dispatch,
        order -> Order,
        arcs -> Arcs,
        iterate -> Iterate,
        phases -> Phases,
    }
    Guard { condition -> Expr }
    /// `processor:` or `network:`, and a name or a call.
    Target { call -> Expr }
    Binds { binds -> [Bind] }
    /// `place: .output`
    Bind {}
    Skip {}
    Remove {}
    /// `dispatch: list`. A bound restated as `[N]` cannot be told from an index, and is one here.
    Dispatch { list -> Expr, bound -> Bound }
    /// `order: key`, where `slot` and `insertion` are names like any other.
    Order { key -> Expr }
    Iterate { count -> Expr }
}

impl Bind {
    pub fn place(&self) -> Option<Expr> {
        first(&self.0)
    }

    pub fn output(&self) -> Option<NameRef> {
        after::<DotExpr>(&token(&self.0, SyntaxKind::Colon)?)?.field()
    }
}

impl Order {
    /// The `ascending` or `descending` after the key.
    pub fn direction(&self) -> Option<SyntaxToken> {
        tokens(&self.0).filter(|token| token.kind() == SyntaxKind::Keyword).nth(1)
    }

    pub fn is_descending(&self) -> bool {
        keyword_value(self.direction(), &[("ascending", false), ("descending", true)])
    }
}
