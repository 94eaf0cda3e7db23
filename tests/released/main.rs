//! Every released Rust item, named as an outside program would name it.
//!
//! Most of this is checked by compiling: signatures, fields, variants, required methods and trait impls.
//! If a change breaks it, the change breaks someone's program. Fix the crate, not the test.
#![allow(clippy::unwrap_used)]
#![allow(dead_code, reason = "most functions here only have to compile")]
#![allow(clippy::type_complexity, reason = "signatures are spelled out in full")]

/// Fails to compile unless each type has these traits, and can be moved and shared between threads.
macro_rules! implements {
    ($($subject:ty),+ => $($bounds:tt)*) => {
        const _: () = {
            const fn check<T: Send + Sync + Unpin + $($bounds)*>() {}
            $(check::<$subject>();)+
        };
    };
}

mod analysis;
mod cache;
mod detectors;
mod llm;
mod mcp;
mod stages;

/// Fails to compile unless `future` can be spawned on a runtime with several threads.
fn send<F: Future + Send>(future: F) -> F {
    future
}

/// Fails to compile unless `value` has exactly the type `T`.
fn is<T>(_value: T) {}
