//! AST nodes for statements.

use super::*;

choice! {
    Stmt {
        Let(LetStmt), Output(OutputStmt), Assign(AssignStmt), Call(CallStmt), If(IfStmt),
        For(ForStmt), Break(BreakStmt), Continue(ContinueStmt), Return(ReturnStmt),
        Match(MatchStmt), Expect(ExpectStmt), Advance(AdvanceStmt), Error(ErrorStmt),
    }
}

nodes! {
    Block { statements -> [Stmt] }
    LetStmt { name -> Name, ty -> Type, value -> Expr }
    /// `output place = value`, or a line of a bundle's `output:` section.
    OutputStmt {}
    AssignStmt {}
    /// Also `return (x)`, `expect(x)` and `advance(3)`, which call a Processor if there is one.
    CallStmt { call -> CallExpr }
    IfStmt { branches -> [Branch] }
    /// An `if`, `elif` or `else` line and its block.
    Branch { condition -> Expr, block -> Block }
    /// Its variables are the element, or the index and then the element.
    ForStmt { variables -> [Name], source -> Expr, carried -> [Carried], block -> Block }
    /// One `name = value` after `from`.
    Carried { name -> Name, value -> Expr }
    BreakStmt {}
    ContinueStmt {}
    ReturnStmt { value -> Expr }
    MatchStmt { subject -> Expr, arms -> [MatchArm] }
    /// Members or `else`, and the block under them. An empty block is absent.
    MatchArm { members -> [Expr], block -> Block }
    ExpectStmt { condition -> Expr }
    AdvanceStmt { count -> Expr }
    /// A line that is no statement, with whatever could be parsed of it and of a block under it.
    ErrorStmt {}
}

/// A statement of the form `place = value`.
pub trait Assignment: AstNode<Language = crate::RunsLanguage> {
    fn place(&self) -> Option<Expr> {
        let children = self.syntax().children_with_tokens();
        let before = children.take_while(|child| !child.kind().is_assignment());
        before.filter_map(|child| child.into_node()).find_map(Expr::cast)
    }

    /// The `=`, `+=` or the like.
    fn operator(&self) -> Option<SyntaxToken> {
        tokens(self.syntax()).find(|token| token.kind().is_assignment())
    }

    fn value(&self) -> Option<Expr> {
        after(&self.operator()?)
    }
}

impl Assignment for OutputStmt {}
impl Assignment for AssignStmt {}

impl Branch {
    pub fn is_else(&self) -> bool {
        is_else(&self.0)
    }
}

impl MatchArm {
    pub fn is_else(&self) -> bool {
        is_else(&self.0)
    }
}
