//! Reads a model's tensors by name from a safetensors file, as `f32`.

use half::{bf16, f16};
use ndarray::{Array1, Array2};
use safetensors::{Dtype, SafeTensors};

use super::Failure;
use crate::embed::pull::WEIGHTS;

/// The tensors whose names start with one prefix, such as `encoder.layer.0.`.
#[derive(Clone)]
pub struct Weights<'a> {
    file: &'a SafeTensors<'a>,
    prefix: String,
}

impl<'a> Weights<'a> {
    pub fn new(file: &'a SafeTensors<'a>) -> Self {
        Self { file, prefix: String::new() }
    }

    pub fn under(&self, module: &str) -> Self {
        Self { file: self.file, prefix: format!("{}{module}.", self.prefix) }
    }

    pub fn has(&self, name: &str) -> bool {
        self.file.tensor(&self.full_name(name)).is_ok()
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>, Failure> {
        Ok(Array1::from(self.values(name, &[length])?))
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Array2<f32>, Failure> {
        Ok(Array2::from_shape_vec((rows, columns), self.values(name, &[rows, columns])?)?)
    }

    fn full_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let name = self.full_name(name);
        let Ok(tensor) = self.file.tensor(&name) else {
            return Err(format!("{WEIGHTS} has no tensor `{name}`, which a BERT model needs"));
        };
        if tensor.shape() != shape {
            return Err(format!(
                "`{name}` has the shape {:?}, but the config implies {shape:?}",
                tensor.shape()
            ));
        }
        let bytes = tensor.data();
        match tensor.dtype() {
            Dtype::F32 => Ok(decode(bytes, f32::from_le_bytes)),
            Dtype::F16 => Ok(decode(bytes, |value| f16::from_le_bytes(value).to_f32())),
            Dtype::BF16 => Ok(decode(bytes, |value| bf16::from_le_bytes(value).to_f32())),
            Dtype::F64 => Ok(decode(bytes, |value| f64::from_le_bytes(value) as f32)),
            other => Err(format!("`{name}` holds {other} values; use weights in F32, F16, BF16 or F64")),
        }
    }
}

fn decode<const WIDTH: usize>(bytes: &[u8], to_f32: impl Fn([u8; WIDTH]) -> f32) -> Vec<f32> {
    let (values, _) = bytes.as_chunks();
    values.iter().copied().map(to_f32).collect()
}
