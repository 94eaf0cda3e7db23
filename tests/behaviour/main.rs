//! What every front end does alike. Each behaviour is written once, and is a test for each front end on
//! which it has a meaning, such as `reading::raw_gives_every_byte::hook`.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

/// Makes a test of the function `$behaviour` for each of these functions of [`front_ends`].
macro_rules! run_over {
    ($behaviour:ident: $($front_end:ident),+) => {
        mod $behaviour {
            $(
                #[test]
                fn $front_end() {
                    super::$behaviour(crate::front_ends::$front_end);
                }
            )+
        }
    };
}

mod fixture;
mod folding;
mod front_ends;
mod protocol;
mod reading;
