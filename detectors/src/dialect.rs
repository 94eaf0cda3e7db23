//! Typed access to [`Format::dialect`](crate::Format::dialect), the string in which a detector notes what
//! a section is. The strings are stored, so they must never change.

/// Declares an enum of a format's dialects, each with its stored name.
///
/// It gains the variant `Other`, for a name that another version or another layer stored.
macro_rules! dialects {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $stored:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[$variant_meta])* $variant,)+
            Other,
        }

        impl $name {
            $visibility fn of(section: &$crate::Section) -> Self {
                match section.format.dialect.as_str() {
                    $($stored => Self::$variant,)+
                    _ => Self::Other,
                }
            }

            $visibility const fn format(self, kind: $crate::Kind) -> $crate::Format {
                let stored = match self {
                    $(Self::$variant => $stored,)+
                    Self::Other => "other",
                };
                $crate::Format::constant(kind, stored)
            }
        }
    };
}

pub(crate) use dialects;
