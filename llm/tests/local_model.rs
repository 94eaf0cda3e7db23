//! `embeddings.folder`, with a tiny BERT of seeded weights.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::path::Path;

use foldout_llm::{EmbedError, EmbeddingsConfig, embedder};
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

const WIDTH: usize = 6;
const INTERMEDIATE: usize = 10;
const LAYERS: usize = 2;
const POSITIONS: usize = 8;
const WORDS: [&str; 7] = ["[UNK]", "[CLS]", "[SEP]", "the", "print", "##er", "jams"];
const TEXT: &str = "the printer jams";

// What candle-transformers 0.11 gives for `TEXT`, with each activation.
const GELU: [f32; WIDTH] = [0.56103367, 0.28349218, 0.54085565, -0.15549646, 0.42996114, 0.32140765];
const GELU_APPROXIMATE: [f32; WIDTH] = [0.560913, 0.28351012, 0.5409272, -0.15550667, 0.42999318, 0.32143414];
const RELU: [f32; WIDTH] = [0.6246163, 0.26864892, 0.5195095, -0.14824022, 0.40100554, 0.2915673];
const TOLERANCE: f32 = 2e-6;

struct Tensor {
    shape: Vec<usize>,
    values: Vec<f32>,
}

struct Model {
    config: Value,
    tokenizer: Value,
    tensors: BTreeMap<String, Tensor>,
    dtype: Dtype,
    seed: u32,
}

impl Model {
    fn new() -> Self {
        let mut model = Self {
            config: config(),
            tokenizer: tokenizer(),
            tensors: BTreeMap::new(),
            dtype: Dtype::F32,
            seed: 1,
        };
        model.add("embeddings.word_embeddings.weight", &[WORDS.len(), WIDTH]);
        model.add("embeddings.position_embeddings.weight", &[POSITIONS, WIDTH]);
        model.add("embeddings.token_type_embeddings.weight", &[2, WIDTH]);
        model.add_module("embeddings.LayerNorm", &[WIDTH]);
        for layer in 0..LAYERS {
            for (module, shape) in [
                ("attention.self.query", &[WIDTH, WIDTH][..]),
                ("attention.self.key", &[WIDTH, WIDTH]),
                ("attention.self.value", &[WIDTH, WIDTH]),
                ("attention.output.dense", &[WIDTH, WIDTH]),
                ("attention.output.LayerNorm", &[WIDTH]),
                ("intermediate.dense", &[INTERMEDIATE, WIDTH]),
                ("output.dense", &[WIDTH, INTERMEDIATE]),
                ("output.LayerNorm", &[WIDTH]),
            ] {
                model.add_module(&format!("encoder.layer.{layer}.{module}"), shape);
            }
        }
        model
    }

    fn add_module(&mut self, name: &str, shape: &[usize]) {
        self.add(&format!("{name}.weight"), shape);
        self.add(&format!("{name}.bias"), &shape[..1]);
    }

    fn add(&mut self, name: &str, shape: &[usize]) {
        let values = (0..shape.iter().product()).map(|_: usize| self.next_value()).collect();
        self.tensors.insert(name.to_owned(), Tensor { shape: shape.to_vec(), values });
    }

    /// From -1 to 1, in steps that every type of float holds exactly.
    fn next_value(&mut self) -> f32 {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        f32::from((self.seed >> 24) as i8) / 128.0
    }

    fn rename(&mut self, new_name: impl Fn(&str) -> String) {
        let tensors = std::mem::take(&mut self.tensors);
        self.tensors = tensors.into_iter().map(|(name, tensor)| (new_name(&name), tensor)).collect();
    }

    fn encode(&self, value: f32) -> Vec<u8> {
        match self.dtype {
            Dtype::F16 => f16::from_f32(value).to_le_bytes().into(),
            Dtype::BF16 => bf16::from_f32(value).to_le_bytes().into(),
            Dtype::F64 => f64::from(value).to_le_bytes().into(),
            _ => value.to_le_bytes().into(),
        }
    }

    fn save(&self, folder: &Path) {
        let encoded: Vec<Vec<u8>> = self
            .tensors
            .values()
            .map(|tensor| tensor.values.iter().flat_map(|&value| self.encode(value)).collect())
            .collect();
        let views = self.tensors.iter().zip(&encoded).map(|((name, tensor), bytes)| {
            (name, TensorView::new(self.dtype, tensor.shape.clone(), bytes).unwrap())
        });
        safetensors::serialize_to_file(views, None, &folder.join("model.safetensors")).unwrap();
        std::fs::write(folder.join("config.json"), self.config.to_string()).unwrap();
        std::fs::write(folder.join("tokenizer.json"), self.tokenizer.to_string()).unwrap();
    }

    async fn embed(&self, text: &str) -> Result<Vec<f32>, EmbedError> {
        let folder = tempfile::tempdir().unwrap();
        self.save(folder.path());
        embed_with(folder.path(), text).await
    }

    async fn assert_gives(&self, expected: [f32; WIDTH]) {
        let vector = self.embed(TEXT).await.unwrap();
        assert_eq!(vector.len(), WIDTH);
        let is_close = vector.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < TOLERANCE);
        assert!(is_close, "{vector:?} is not {expected:?}");
    }

    async fn assert_fails(&self, cause: &str) {
        let error = self.embed(TEXT).await.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

fn config() -> Value {
    json!({
        "model_type": "bert",
        "vocab_size": WORDS.len(),
        "hidden_size": WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 2,
        "intermediate_size": INTERMEDIATE,
        "hidden_act": "gelu",
        "hidden_dropout_prob": 0.1,
        "max_position_embeddings": POSITIONS,
        "type_vocab_size": 2,
        "initializer_range": 0.02,
        "layer_norm_eps": 1e-12,
        "pad_token_id": 0,
    })
}

fn tokenizer() -> Value {
    let vocabulary: BTreeMap<_, usize> = WORDS.into_iter().zip(0..).collect();
    json!({
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    })
}

async fn embed_with(folder: &Path, text: &str) -> Result<Vec<f32>, EmbedError> {
    let config = EmbeddingsConfig { folder: Some(folder.to_owned()), ..EmbeddingsConfig::default() };
    let mut vectors = embedder(&config, Path::new("unused")).unwrap().embed(vec![text.to_owned()]).await?;
    Ok(vectors.remove(0))
}

#[tokio::test]
async fn each_activation_agrees_with_another_implementation() {
    for (activation, expected) in [("gelu", GELU), ("geluapproximate", GELU_APPROXIMATE), ("relu", RELU)] {
        let mut model = Model::new();
        model.config["hidden_act"] = activation.into();
        model.assert_gives(expected).await;
    }
}

#[tokio::test]
async fn weights_may_be_any_type_of_float() {
    for dtype in [Dtype::F16, Dtype::BF16, Dtype::F64] {
        Model { dtype, ..Model::new() }.assert_gives(GELU).await;
    }
}

#[tokio::test]
async fn tensors_may_have_a_prefix_and_the_names_of_tensorflow() {
    let mut model = Model::new();
    model.rename(|name| format!("bert.{name}"));
    model.assert_gives(GELU).await;
    model.rename(|name| name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"));
    model.assert_gives(GELU).await;
}

#[tokio::test]
async fn the_tokenizer_need_not_be_wordpiece() {
    let mut model = Model::new();
    let pieces =
        ["[UNK]", "[CLS]", "[SEP]", "▁the", "▁print", "er", "▁jams"].map(|piece| json!([piece, -1.0]));
    model.tokenizer["pre_tokenizer"] = json!({"type": "Metaspace", "replacement": "▁"});
    model.tokenizer["model"] = json!({"type": "Unigram", "unk_id": 0, "vocab": pieces});
    model.assert_gives(GELU).await;
}

#[tokio::test]
async fn a_text_is_cut_to_the_models_positions() {
    let model = Model::new();
    let fitting = model.embed(&"jams ".repeat(POSITIONS - 2)).await.unwrap();
    assert_eq!(model.embed(&"jams ".repeat(10_000)).await.unwrap(), fitting);
    assert_ne!(model.embed(&"jams ".repeat(POSITIONS - 3)).await.unwrap(), fitting);
}

#[tokio::test]
async fn a_config_that_does_not_fit_is_an_error_with_its_cause() {
    for (key, value, cause) in [
        ("hidden_size", json!(8), "has the shape [8, 6], but the config implies [8, 8]"),
        ("num_hidden_layers", json!(u64::MAX), "has no tensor `encoder.layer.2."),
        ("num_attention_heads", json!(0), "config.json is not valid"),
        ("num_attention_heads", json!(4), "not a multiple"),
        ("hidden_act", json!("swish"), "unknown variant `swish`"),
        ("position_embedding_type", json!("relative_key"), "unknown variant `relative_key`"),
        ("max_position_embeddings", json!(1), "special tokens fill all"),
    ] {
        let mut model = Model::new();
        model.config[key] = value;
        model.assert_fails(cause).await;
    }
}

#[tokio::test]
async fn broken_weights_are_an_error_with_its_cause() {
    Model { dtype: Dtype::I32, ..Model::new() }.assert_fails("holds I32 values").await;

    let mut model = Model::new();
    model.tensors.get_mut("embeddings.LayerNorm.bias").unwrap().values[0] = f32::NAN;
    model.assert_fails("no direction").await;

    let folder = tempfile::tempdir().unwrap();
    Model::new().save(folder.path());
    let path = folder.path().join("model.safetensors");
    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, &whole[..whole.len() - 1]).unwrap();
    let error = embed_with(folder.path(), TEXT).await.unwrap_err().to_string();
    assert!(error.contains("model.safetensors is not valid"), "{error}");
}

#[tokio::test]
async fn a_tokenizer_of_another_model_is_an_error_with_its_cause() {
    let mut model = Model::new();
    model.tokenizer["model"]["vocab"]["jams"] = 500.into();
    model.assert_fails("the token 500, which is not in its vocabulary").await;

    model.tokenizer["post_processor"] = Value::Null;
    assert!(model.embed("").await.unwrap_err().to_string().contains("gave no tokens"));
}
