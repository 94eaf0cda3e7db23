//! OAuth for remote servers: logging in once, and keeping the token fresh afterwards.

mod grant;
mod login;
mod step_up;
mod token_endpoint;
mod tokens;

pub use login::{Login, LoginOptions};
pub use step_up::login_advice;
pub use tokens::Tokens;

type Error = Box<dyn std::error::Error + Send + Sync>;
