//! Testing which member an enum holds: `is` and `match`.

use runs_ir::Site;
use runs_value::Type;

use super::InferenceContext;
use super::branch::Branches;
use super::expr::Expectation;
use super::header::duplicate;
use super::members::unknown_member;
use super::narrowing::{Fact, Predicate};
use super::operand::Operand;
use crate::diagnostic::{Anchor, Code, FixKind, Problem, listing};
use crate::hir::{self, ExprId};
use crate::tables::{ExprResolution, StatementResolution};

impl InferenceContext<'_> {
    pub(super) fn member_test(
        &mut self,
        operand: &hir::Expr,
        member: &hir::Expr,
        id: ExprId,
    ) -> Operand {
        let tested = self.tested_enum(operand, "`is` tests an enum");
        match self.pattern(&tested.ty, member) {
            Some(member) => {
                let subject = tested.subject.map(Box::new);
                self.record_expr(id, Type::Bool, ExprResolution::MemberTest { member, subject })
            }
            None => self.error(id),
        }
    }

    /// The last block is the one that is taken if no other is, whether or not it is an `else:`.
    pub(super) fn match_statement(
        &mut self,
        site: Site,
        subject: &hir::Expr,
        arms: &[hir::MatchArm],
        otherwise: Option<&hir::ElseArm>,
    ) {
        let tested = self.tested_enum(subject, "`match` needs an enum");
        let members = self.arm_members(site, &tested.ty, arms, otherwise.is_some());
        let known = |(arm, members): (&hir::MatchArm, &Vec<usize>)| {
            let (&[member], Some(subject)) = (&members[..], &tested.subject) else { return None };
            Some(Fact { predicate: Predicate::IsMember(subject.clone(), member), site: arm.site })
        };
        let mut blocks: Vec<_> =
            arms.iter().zip(&members).map(|it| (it.0.site, known(it), &it.0.body[..])).collect();
        blocks.extend(otherwise.map(|arm| (arm.site, None, &arm.body[..])));
        self.record_statement(site, StatementResolution::Match(members));

        let block = |fact: Option<Fact>, body| {
            move |this: &mut Self| {
                this.flow.facts.extend(fact);
                this.statements(body);
            }
        };
        let (last_site, last_fact, last_body) = blocks.pop().unwrap_or((site, None, &[]));
        let mut branches = Branches::default();
        for (site, fact, body) in blocks {
            self.add_branch(&mut branches, site, None, block(fact, body));
        }
        self.join_branches(
            site,
            branches,
            (last_site, "in this block"),
            block(last_fact, last_body),
        );
    }

    fn tested_enum(&mut self, operand: &hir::Expr, rule: &str) -> Operand {
        let value = self.infer(operand, Expectation::None);
        self.require(value, rule, |ty| ty.as_enum().is_some())
    }

    /// The members of each arm. Reports those that are repeated, and those that are left out.
    fn arm_members(
        &mut self,
        site: Site,
        ty: &Type,
        arms: &[hir::MatchArm],
        has_else: bool,
    ) -> Vec<Vec<usize>> {
        let Some(enumeration) = ty.as_enum() else { return vec![Vec::new(); arms.len()] };
        let mut first_sites = vec![None; enumeration.members.len()];
        // A member that is misspelt is most likely the one that seems to be missing.
        let mut may_be_whole = has_else || self.item.is_some_and(|it| it.has_syntax_error(self.db));
        let mut position_of = |written: &hir::Expr| {
            let position = self.pattern(ty, written);
            may_be_whole |= position.is_none();
            let (position, site) = (position?, written.site);
            let first = *first_sites[position].get_or_insert(site);
            if first != site {
                let name = hir::Ident { site, name: enumeration.members[position].clone() };
                self.report(duplicate(&name, first, "this `match`"));
            }
            Some(position)
        };
        let members = arms
            .iter()
            .map(|arm| arm.members.iter().filter_map(&mut position_of).collect())
            .collect();

        let missing = enumeration.members.iter().zip(first_sites).filter(|(_, at)| at.is_none());
        let missing: Vec<_> = missing.map(|(member, _)| member.clone()).collect();
        if !may_be_whole && !missing.is_empty() {
            let message = format!("this `match` has no block for {}", listing(&missing));
            let problem = Problem::new(Code::MissingCase, site, message)
                .related(Anchor::Declaration(enumeration.name.clone()), "the enum")
                .help("add a block, which may be empty, or end with `else:`");
            self.report(problem.fix_kind(FixKind::AddCases(missing)));
        }
        members
    }

    /// The position of the member of `ty` that is written after `is` or in a `match`.
    fn pattern(&mut self, ty: &Type, written: &hir::Expr) -> Option<usize> {
        let enumeration = ty.as_enum()?;
        let problem = |code, message: &str| Problem::new(code, written.site, message);
        let found = match &written.kind {
            hir::ExprKind::Path(hir::Path { prefix: None, name, .. })
                if ["_", "default"].contains(&&**name) && enumeration.position(name).is_none() =>
            {
                Err(unknown_member(enumeration, name, written.site).suggest(Some("else")))
            }
            hir::ExprKind::Path(path) if path.prefix.is_none() => {
                Ok((self.required_member(ty, &path.name, path.site)?, path.site))
            }
            hir::ExprKind::Path(path) => (self.member_position(ty, path).map(|it| (it, path.site)))
                .ok_or_else(|| unknown_member(enumeration, &path.to_string(), path.site)),
            hir::ExprKind::String(text) => {
                Ok((self.quoted_member(ty, text, written.site)?, written.site))
            }
            hir::ExprKind::Field(of, member) if let Some(named) = self.enum_named(of) => {
                match named {
                    Type::Unknown => return None,
                    _ if named == *ty => {
                        Ok((self.required_member(ty, &member.name, member.site)?, member.site))
                    }
                    _ => Err(problem(
                        Code::TypeMismatch,
                        &format!("this is a member of `{named}`, not `{ty}`"),
                    )),
                }
            }
            hir::ExprKind::Call(_, names) | hir::ExprKind::MemberCall(_, names) => {
                self.scope
                    .maybe_bound
                    .extend(names.iter().filter_map(|it| it.bare_name().cloned()));
                let help = "leave the brackets out, and read its fields from what is tested, as in `x.amount`";
                Err(problem(Code::Syntax, "a member is tested by its name alone").help(help))
            }
            hir::ExprKind::Error(_) => return None,
            _ => Err(problem(Code::UnknownMember, &format!("a member of `{ty}` is needed here"))
                .note(format!("its members are {}", listing(&enumeration.members)))),
        };
        let (position, site) = found.map_err(|problem| self.report(problem)).ok()?;
        self.record_member(enumeration, position, site);
        Some(position)
    }
}
