//! Work ends with the call that asked for it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use foldout_analysis::{Finding, Input, NoFinding, Records, Settings, Strategy};
use serde_json::{Map, json};
use tokio::sync::mpsc;

use crate::desk::{Desk, Scripted, column};

const RECORDS: usize = 2_000;
const DIMENSIONS: usize = 1_024;
/// Far more than stopping takes, and less than clustering so many vectors does in a test build.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

/// Reports the records, which last until every strategy beside it has ended.
struct Witness(mpsc::Sender<Weak<Records>>);

impl Strategy for Witness {
    fn name(&self) -> &str {
        "witness"
    }

    fn description(&self) -> &str {
        "reports its records"
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        self.0.try_send(Arc::downgrade(&input.records)).unwrap();
        Ok(Finding::new("seen".into(), json!({})))
    }
}

/// A vector of about unit length that has nothing to do with that of any other text.
fn scattered(text: &str) -> Result<Vec<f32>, String> {
    let mut bytes = [0; DIMENSIONS];
    blake3::Hasher::new().update(text.as_bytes()).finalize_xof().fill(&mut bytes);
    let size = (DIMENSIONS as f32).sqrt().recip();
    Ok(bytes.iter().map(|byte| if byte % 2 == 0 { size } else { -size }).collect())
}

#[tokio::test]
async fn dropping_a_call_stops_its_clustering() {
    let (sender, mut started) = mpsc::channel(1);
    let mut settings = Settings::default();
    settings.strategies.register(Arc::new(Witness(sender)), "this test").unwrap();
    let desk = Desk::with(settings, Scripted::new(scattered));
    let records = Records::parse(column("n", (0..RECORDS).collect()).to_string()).unwrap();
    let strategies = ["semantic-cluster".to_owned(), "witness".to_owned()];
    let options = Map::from_iter([("k".to_owned(), json!(20))]);

    let records = tokio::select! {
        outcomes = desk.analyses.analyze("ticket", records, &strategies, options, &desk) => panic!("{outcomes:?}"),
        records = started.recv() => records.unwrap(),
    };
    let released = async {
        while records.strong_count() > 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    assert!(tokio::time::timeout(STOP_TIMEOUT, released).await.is_ok(), "it is still clustering");
}
