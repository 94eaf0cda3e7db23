//! BERT's forward pass for one text. Modules are named as in Hugging Face's `BertModel`.
//!
//! A matrix of states has a row for each token. Shapes are checked on loading, so none can clash later.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_PI};
use std::num::NonZeroUsize;

use ndarray::{Array1, Array2, ArrayViewMut1, Zip, s};
use serde::Deserialize;

use super::Failure;
use super::weights::Weights;

/// What the forward pass needs of `config.json`.
#[derive(Deserialize)]
pub struct Config {
    vocab_size: usize,
    hidden_size: NonZeroUsize,
    num_hidden_layers: usize,
    num_attention_heads: NonZeroUsize,
    intermediate_size: usize,
    hidden_act: Activation,
    pub max_position_embeddings: usize,
    type_vocab_size: NonZeroUsize,
    layer_norm_eps: f32,
    #[serde(default)]
    position_embedding_type: PositionEmbedding,
    model_type: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PositionEmbedding {
    #[default]
    Absolute,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    Gelu,
    #[serde(alias = "gelu_new", alias = "gelu_pytorch_tanh")]
    GeluApproximate,
    Relu,
}

impl Activation {
    /// The weight of the cubic term where `tanh` stands in for the error function.
    const CUBIC: f32 = 0.044715;

    fn apply(self, x: f32) -> f32 {
        match self {
            Self::Gelu => 0.5 * x * (1.0 + libm::erff(x * FRAC_1_SQRT_2)),
            Self::GeluApproximate => {
                0.5 * x * (1.0 + (FRAC_2_PI.sqrt() * (x + Self::CUBIC * x.powi(3))).tanh())
            }
            Self::Relu => x.max(0.0),
        }
    }
}

pub struct Bert {
    embeddings: Embeddings,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(weights: &Weights, config: &Config) -> Result<Self, Failure> {
        // A model that was saved with a task's head has its encoder under a name such as `bert`.
        let nested = weights.under(config.model_type.as_deref().unwrap_or("bert"));
        let weights = if nested.has("embeddings.word_embeddings.weight") { &nested } else { weights };

        let embeddings = Embeddings::load(&weights.under("embeddings"), config)?;
        let layers = (0..config.num_hidden_layers)
            .map(|index| Layer::load(&weights.under(&format!("encoder.layer.{index}")), config))
            .collect::<Result<_, _>>()?;
        Ok(Self { embeddings, layers })
    }

    /// The last layer's state of each token.
    pub fn forward(&self, tokens: &[u32]) -> Result<Array2<f32>, Failure> {
        let mut states = self.embeddings.forward(tokens)?;
        for layer in &self.layers {
            states = layer.forward(&states);
        }
        Ok(states)
    }
}

struct Embeddings {
    words: Array2<f32>,
    positions: Array2<f32>,
    token_types: Array2<f32>,
    norm: LayerNorm,
}

impl Embeddings {
    fn load(weights: &Weights, config: &Config) -> Result<Self, Failure> {
        let width = config.hidden_size.get();
        let positions = match config.position_embedding_type {
            PositionEmbedding::Absolute => {
                weights.matrix("position_embeddings.weight", config.max_position_embeddings, width)?
            }
        };
        Ok(Self {
            words: weights.matrix("word_embeddings.weight", config.vocab_size, width)?,
            positions,
            token_types: weights.matrix(
                "token_type_embeddings.weight",
                config.type_vocab_size.get(),
                width,
            )?,
            norm: LayerNorm::load(&weights.under("LayerNorm"), config)?,
        })
    }

    fn forward(&self, tokens: &[u32]) -> Result<Array2<f32>, String> {
        if tokens.len() > self.positions.nrows() {
            return Err(format!(
                "its tokenizer gave more tokens than its {} positions",
                self.positions.nrows()
            ));
        }
        let mut states = self.positions.slice(s![..tokens.len(), ..]).to_owned();
        for (mut state, &token) in states.rows_mut().into_iter().zip(tokens) {
            let token = token as usize;
            if token >= self.words.nrows() {
                return Err(format!("its tokenizer gave the token {token}, which is not in its vocabulary"));
            }
            state += &self.words.row(token);
            // A single text is all of the first type.
            state += &self.token_types.row(0);
        }
        Ok(self.norm.forward(states))
    }
}

struct Layer {
    attention: SelfAttention,
    attention_output: Output,
    intermediate: Linear,
    activation: Activation,
    output: Output,
}

impl Layer {
    fn load(weights: &Weights, config: &Config) -> Result<Self, Failure> {
        let width = config.hidden_size.get();
        Ok(Self {
            attention: SelfAttention::load(&weights.under("attention.self"), config)?,
            attention_output: Output::load(&weights.under("attention.output"), width, config)?,
            intermediate: Linear::load(
                &weights.under("intermediate.dense"),
                width,
                config.intermediate_size,
            )?,
            activation: config.hidden_act,
            output: Output::load(&weights.under("output"), config.intermediate_size, config)?,
        })
    }

    fn forward(&self, states: &Array2<f32>) -> Array2<f32> {
        let context = self.attention.forward(states);
        let attended = self.attention_output.forward(&context, states);
        let mut expanded = self.intermediate.forward(&attended);
        expanded.mapv_inplace(|x| self.activation.apply(x));
        self.output.forward(&expanded, &attended)
    }
}

struct SelfAttention {
    query: Linear,
    key: Linear,
    value: Linear,
    head_width: usize,
}

impl SelfAttention {
    fn load(weights: &Weights, config: &Config) -> Result<Self, Failure> {
        let width = config.hidden_size.get();
        if width % config.num_attention_heads != 0 {
            return Err("its `hidden_size` is not a multiple of its `num_attention_heads`".into());
        }
        Ok(Self {
            query: Linear::load(&weights.under("query"), width, width)?,
            key: Linear::load(&weights.under("key"), width, width)?,
            value: Linear::load(&weights.under("value"), width, width)?,
            head_width: width / config.num_attention_heads,
        })
    }

    fn forward(&self, states: &Array2<f32>) -> Array2<f32> {
        let queries = self.query.forward(states) / (self.head_width as f32).sqrt();
        let keys = self.key.forward(states);
        let values = self.value.forward(states);

        let mut context = Array2::zeros(states.dim());
        for start in (0..states.ncols()).step_by(self.head_width) {
            let head = s![.., start..start + self.head_width];
            let mut scores = queries.slice(head).dot(&keys.slice(head).t());
            for row in scores.rows_mut() {
                softmax(row);
            }
            context.slice_mut(head).assign(&scores.dot(&values.slice(head)));
        }
        context
    }
}

fn softmax(mut scores: ArrayViewMut1<f32>) {
    // Subtracting the largest keeps `exp` from overflowing.
    let largest = scores.fold(f32::NEG_INFINITY, |largest, &score| largest.max(score));
    scores.mapv_inplace(|score| (score - largest).exp());
    let total = scores.sum();
    scores /= total;
}

/// The end of each half of a layer: a projection, the residual connection, and a norm.
struct Output {
    dense: Linear,
    norm: LayerNorm,
}

impl Output {
    fn load(weights: &Weights, inputs: usize, config: &Config) -> Result<Self, Failure> {
        Ok(Self {
            dense: Linear::load(&weights.under("dense"), inputs, config.hidden_size.get())?,
            norm: LayerNorm::load(&weights.under("LayerNorm"), config)?,
        })
    }

    fn forward(&self, states: &Array2<f32>, residual: &Array2<f32>) -> Array2<f32> {
        self.norm.forward(self.dense.forward(states) + residual)
    }
}

struct Linear {
    /// A row for each input: the transpose of what the file holds, which is quicker to multiply by.
    weight: Array2<f32>,
    bias: Array1<f32>,
}

impl Linear {
    fn load(weights: &Weights, inputs: usize, outputs: usize) -> Result<Self, Failure> {
        let stored = weights.matrix("weight", outputs, inputs)?;
        Ok(Self {
            weight: stored.t().as_standard_layout().into_owned(),
            bias: weights.vector("bias", outputs)?,
        })
    }

    fn forward(&self, states: &Array2<f32>) -> Array2<f32> {
        states.dot(&self.weight) + &self.bias
    }
}

struct LayerNorm {
    scale: Array1<f32>,
    shift: Array1<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(weights: &Weights, config: &Config) -> Result<Self, Failure> {
        // Models that came from TensorFlow keep its names.
        let scale = if weights.has("gamma") { "gamma" } else { "weight" };
        let shift = if weights.has("beta") { "beta" } else { "bias" };
        Ok(Self {
            scale: weights.vector(scale, config.hidden_size.get())?,
            shift: weights.vector(shift, config.hidden_size.get())?,
            epsilon: config.layer_norm_eps,
        })
    }

    fn forward(&self, mut states: Array2<f32>) -> Array2<f32> {
        let width = states.ncols() as f32;
        for mut state in states.rows_mut() {
            let mean = state.sum() / width;
            state -= mean;
            let deviation = (state.dot(&state) / width + self.epsilon).sqrt();
            Zip::from(state).and(&self.scale).and(&self.shift).for_each(|x, scale, shift| {
                *x = *x / deviation * scale + shift;
            });
        }
        states
    }
}
