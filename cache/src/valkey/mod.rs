//! The Valkey and Redis backend. The data layout and the logic are in `store.lua`.

use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, FromRedisValue, RedisError, RedisResult, Script, ScriptInvocation,
};
use tokio::sync::Mutex;

use crate::backend::{
    Backend, BackendResult, Fault, Micros, ResultId, ShelfId, TIMEOUT, entry_weight, now, random_bytes,
    result_weight, system_time,
};
use crate::store::{Amount, Entry, Keep, ResultInfo, StoredResult};

/// Text travels in pieces, so that a large result holds up neither the server nor the connection.
/// With its header, a piece just fits one of the server's allocation sizes; the next is 25% larger.
const CHUNK_BYTES: usize = (512 << 10) - 256;

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("store.lua")));

pub(crate) struct Valkey {
    /// `None` if the URL is not valid. It may hold a password, so no message quotes it.
    client: Option<Client>,
    connection: Mutex<Option<MultiplexedConnection>>,
    max_bytes: u64,
}

impl Valkey {
    pub fn new(url: &str, max_bytes: u64) -> Self {
        Self { client: Client::open(url).ok(), connection: Mutex::default(), max_bytes }
    }

    fn operation(&self, name: &str) -> ScriptInvocation<'static> {
        let mut call = SCRIPT.prepare_invoke();
        call.arg(name).arg(now()).arg(self.max_bytes);
        call
    }

    fn on_result(&self, name: &str, id: &ResultId) -> ScriptInvocation<'static> {
        let mut call = self.operation(name);
        call.arg(&id.owner).arg(&id.handle);
        call
    }

    fn on_shelf(&self, name: &str, shelf: &ShelfId) -> ScriptInvocation<'static> {
        let mut call = self.operation(name);
        call.arg(&shelf.owner).arg(&shelf.name);
        call
    }

    async fn run<T: FromRedisValue>(&self, call: &ScriptInvocation<'_>) -> BackendResult<T> {
        let Some(client) = &self.client else {
            return Err(Fault::Unreachable(
                "store.url is not of the form redis://[:PASSWORD@]HOST[:PORT][/DB]".into(),
            ));
        };
        let attempts = async {
            let mut outcome = self.attempt(client, call).await;
            // A server may close an idle connection. Every operation is safe to repeat.
            if outcome.as_ref().is_err_and(RedisError::is_connection_dropped) {
                outcome = self.attempt(client, call).await;
            }
            outcome
        };
        match tokio::time::timeout(TIMEOUT, attempts).await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) if error.code().is_some() => Err(Fault::Refused(error.to_string())),
            Ok(Err(error)) => Err(Fault::Unreachable(error.to_string())),
            Err(_) => {
                if let Ok(mut connection) = self.connection.try_lock() {
                    *connection = None;
                }
                Err(Fault::Unreachable(format!("no answer in {} s", TIMEOUT.as_secs())))
            }
        }
    }

    async fn attempt<T: FromRedisValue>(
        &self,
        client: &Client,
        call: &ScriptInvocation<'_>,
    ) -> RedisResult<T> {
        let mut connection = self.connect(client).await?;
        let outcome = call.invoke_async(&mut connection).await;
        // Even a refusal is a reason to connect anew: after a failover, the host name is another server's.
        if outcome.is_err() {
            *self.connection.lock().await = None;
        }
        outcome
    }

    async fn connect(&self, client: &Client) -> RedisResult<MultiplexedConnection> {
        let mut slot = self.connection.lock().await;
        if let Some(connection) = &*slot {
            return Ok(connection.clone());
        }
        let config = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let connection = client.get_multiplexed_async_connection_with_config(&config).await?;
        Ok(slot.insert(connection).clone())
    }

    async fn amount(&self, call: &ScriptInvocation<'_>) -> BackendResult<Amount> {
        let (results, entries, bytes) = self.run(call).await?;
        Ok(Amount { results, entries, bytes })
    }
}

fn add_entries(call: &mut ScriptInvocation<'_>, entries: &[Entry]) {
    for entry @ (key, value) in entries {
        call.arg(key).arg(value).arg(entry_weight(entry));
    }
}

#[async_trait]
impl Backend for Valkey {
    fn location(&self) -> String {
        self.client
            .as_ref()
            .map_or("store.url".into(), |client| client.get_connection_info().addr().to_string())
    }

    async fn probe(&self) -> BackendResult<()> {
        self.run(&self.operation("probe")).await
    }

    async fn secret(&self) -> BackendResult<[u8; 32]> {
        let secret: Vec<u8> = self.run(self.operation("secret").arg(&random_bytes()?[..])).await?;
        secret.try_into().map_err(|_| Fault::Refused("its secret is not 32 bytes long".into()))
    }

    async fn put_result(&self, id: &ResultId, result: &StoredResult) -> BackendResult<()> {
        if self.touch(id).await? {
            return Ok(());
        }
        let upload = random_bytes()?;
        let chunks = result.text.as_bytes().chunks(CHUNK_BYTES);
        let mut commit = self.on_result("commit", id);
        commit.arg(&upload[..]).arg(chunks.len()).arg(result.text.len());
        commit.arg(result_weight(result)).arg(&result.meta);
        for (position, chunk) in chunks.enumerate() {
            self.run::<()>(self.operation("upload").arg(&upload[..]).arg(position).arg(chunk)).await?;
        }
        self.run(&commit).await
    }

    async fn touch(&self, id: &ResultId) -> BackendResult<bool> {
        self.run(&self.on_result("touch", id)).await
    }

    async fn result(&self, id: &ResultId) -> BackendResult<Option<StoredResult>> {
        let head: Option<(Vec<u8>, usize, usize)> = self.run(&self.on_result("head", id)).await?;
        let Some((meta, length, chunks)) = head else { return Ok(None) };
        let mut text = Vec::with_capacity(length);
        for position in 0..chunks {
            let chunk: Option<Vec<u8>> = self.run(self.on_result("chunk", id).arg(position)).await?;
            // Evicted while we were reading.
            let Some(chunk) = chunk else { return Ok(None) };
            text.extend_from_slice(&chunk);
        }
        Ok(String::from_utf8(text).ok().map(|text| StoredResult { meta, text: Arc::new(text) }))
    }

    async fn results(&self, owner: &str, limit: usize) -> BackendResult<Vec<ResultInfo>> {
        let limit = i32::try_from(limit).unwrap_or(i32::MAX);
        let rows: Vec<(String, u64, Micros)> =
            self.run(self.operation("results").arg(owner).arg(limit)).await?;
        Ok(rows
            .into_iter()
            .map(|(handle, bytes, used)| ResultInfo { handle, bytes, used: system_time(used) })
            .collect())
    }

    async fn levels(&self, id: &ResultId) -> BackendResult<Vec<Entry>> {
        self.run(&self.on_result("levels", id)).await
    }

    async fn claim_levels(&self, id: &ResultId, levels: &Arc<[Entry]>) -> BackendResult<Vec<Entry>> {
        let mut call = self.on_result("claim_levels", id);
        add_entries(&mut call, levels);
        self.run(&call).await
    }

    async fn set(&self, shelf: &ShelfId, entries: &Arc<[Entry]>, keep: Keep) -> BackendResult<()> {
        let mut call = self.on_shelf("set", shelf);
        call.arg(if keep == Keep::Usual { "usual" } else { "forever" });
        add_entries(&mut call, entries);
        self.run(&call).await
    }

    async fn get(&self, shelf: &ShelfId, keys: &[String]) -> BackendResult<Vec<Option<Vec<u8>>>> {
        self.run(self.on_shelf("get", shelf).arg(keys)).await
    }

    async fn list(&self, shelf: &ShelfId) -> BackendResult<Vec<Entry>> {
        self.run(&self.on_shelf("list", shelf)).await
    }

    async fn remove(&self, shelf: &ShelfId, keys: &[String]) -> BackendResult<()> {
        self.run(self.on_shelf("remove", shelf).arg(keys)).await
    }

    async fn clear(&self, shelf: &ShelfId) -> BackendResult<u64> {
        self.run(&self.on_shelf("clear", shelf)).await
    }

    async fn held(&self) -> BackendResult<Amount> {
        self.amount(&self.operation("held")).await
    }

    async fn evict_some(&self, cutoff: Micros) -> BackendResult<Amount> {
        self.amount(self.operation("evict_some").arg(cutoff)).await
    }
}
