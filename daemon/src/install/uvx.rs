//! Takes back what uvx does to `PATH`.
//!
//! uvx puts foldout's virtual environment first. That has a `python` with no packages, which a server or a
//! command would get in place of the user's.

use std::env;
use std::ffi::OsString;

use super::copy;
use super::launch::is_this_program;

/// `PATH` as the user has it. `None` if uvx has not changed it.
pub fn users_path() -> Option<OsString> {
    // uv names itself to all that it starts.
    env::var_os("UV")?;
    let path = env::var_os("PATH")?;
    let mut directories = env::split_paths(&path);
    let first = directories.next()?.join(copy::file_name());
    let environment = copy::virtual_environment(&first).filter(|_| is_this_program(&first))?;
    // The user has chosen this environment, as with `uv run`.
    let is_active = env::var_os("VIRTUAL_ENV").is_some_and(|active| environment == active);
    env::join_paths(directories).ok().filter(|_| !is_active)
}
