//! Times the store: `cargo run --release -p foldout-cache --example timings [STORE_URL]`.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldout_cache::{StoreConfig, StoredResult};

const ROUNDS: usize = 15;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let config = StoreConfig { url: std::env::args().nth(1), ..StoreConfig::default() };
    let [writer, reader] = [(); 2].map(|()| foldout_cache::open(&config, directory.path()));
    let started = Instant::now();
    writer.secret().await;
    println!("first use: {:.1?}", started.elapsed());

    for bytes in [100_000, 1_000_000, 10_000_000] {
        let result = StoredResult { meta: vec![0; 100], text: Arc::new("x".repeat(bytes)) };
        let mut times: [Vec<Duration>; 3] = Default::default();
        for round in 0..ROUNDS {
            let handle = format!("{}-{bytes}-{round}", std::process::id());
            let started = Instant::now();
            writer.put_result("timings", &handle, result.clone()).await?;
            let put = Instant::now();
            writer.claim_levels("timings", &handle, vec![(String::new(), vec![0; 2000])]).await?;
            let claimed = Instant::now();
            reader.result("timings", &handle).await?.ok_or("the result is missing")?;
            times[0].push(put - started);
            times[1].push(claimed - put);
            times[2].push(claimed.elapsed());
            // Calls come with pauses, in which the store tidies up.
            tokio::time::sleep(Duration::from_millis(bytes as u64 / 25_000)).await;
        }
        let [put, claim, read] = times.map(|mut times| {
            times.sort();
            times[ROUNDS / 2]
        });
        println!("{bytes:>8} bytes, medians: put {put:.1?}, claim levels {claim:.1?}, cold read {read:.1?}");
    }
    Ok(())
}
