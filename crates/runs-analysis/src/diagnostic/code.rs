//! The stable codes of diagnostics, and what each means.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

macro_rules! codes {
    ($($severity:ident { $($code:ident = $name:literal,)* })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($($code,)*)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$($(Code::$code,)*)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Code::$code => $name,)*)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $($(Code::$code)|* => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    Error {
        Syntax = "syntax",
        Unsupported = "unsupported",
        UnknownName = "unknown-name",
        UnknownType = "unknown-type",
        UnknownField = "unknown-field",
        UnknownMember = "unknown-member",
        AmbiguousMember = "ambiguous-member",
        DuplicateName = "duplicate-name",
        ReservedPrefix = "reserved-prefix",
        ForeignPrefix = "foreign-prefix",
        BadDeclaration = "bad-declaration",
        TypeMismatch = "type-mismatch",
        ShapeMismatch = "shape-mismatch",
        ArgumentCount = "argument-count",
        MissingCase = "missing-case",
        UnassignedOutput = "unassigned-output",
        MaybeUnbound = "maybe-unbound",
        AssignToInput = "assign-to-input",
        UncheckedOptional = "unchecked-optional",
        Recursion = "recursion",
        IndexOutOfRange = "index-out-of-range",
        LiteralOutOfRange = "literal-out-of-range",
        ConflictingWrites = "conflicting-writes",
        MixedWrites = "mixed-writes",
        NestedIterate = "nested-iterate",
        NotConstant = "not-constant",
        ConstantFault = "constant-fault",
        ReloadFault = "reload-fault",
        BadData = "bad-data",
        BadManifest = "bad-manifest",
        BadVariant = "bad-variant",
        BadScore = "bad-score",
        BadArc = "bad-arc",
        BadGuard = "bad-guard",
        UnknownPattern = "unknown-pattern",
        MissingDependency = "missing-dependency",
        UnreadableFile = "unreadable-file",
        LimitExceeded = "limit-exceeded",
    }
    Warning {
        Unused = "unused",
        LiteralWraps = "literal-wraps",
        ImplicitNarrowing = "implicit-narrowing",
        LostWrite = "lost-write",
        StaleRead = "stale-read",
        GuardGap = "guard-gap",
        GuardOverlap = "guard-overlap",
        UnreachableArc = "unreachable-arc",
        UnknownKey = "unknown-key",
        PrivateName = "private-name",
    }
}

/// What a diagnostic's code or a fault's kind means, with an example and its fix, as Markdown.
pub fn explain(code: &str) -> Option<&'static str> {
    const MANUAL: &str = include_str!("../../../../docs/diagnostics.md");
    let (_, section) = MANUAL.split_once(&format!("\n### {code}\n"))?;
    let end = ["\n### ", "\n## "].iter().filter_map(|heading| section.find(heading)).min();
    Some(section[..end.unwrap_or(section.len())].trim())
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}
