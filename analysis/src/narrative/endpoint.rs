//! Which LLM tells the story: the `ATRIB_SUMMARIZE_*` variables, on top of the `llm` config.

use std::str::FromStr;

use foldout_llm::LlmConfig;
use url::Url;

use super::environment::Environment;

const DEFAULT_URL: &str = "https://integrate.api.nvidia.com/v1";
const DEFAULT_MODEL: &str = "qwen/qwen3.5-397b-a17b";
const DEFAULT_TEMPERATURE: f64 = 0.3;
const DEFAULT_MAX_TOKENS: usize = 4_000;
const ASSUMED_CONTEXT_TOKENS: usize = 32_768;

/// A host that needs a key, and where that key is looked for.
struct Host {
    domain: &'static str,
    variable: &'static str,
    /// In `~/.atrib/secrets`.
    file: &'static str,
    older_variable: Option<&'static str>,
}

const HOSTS: [Host; 3] = [
    Host {
        domain: "cerebras.ai",
        variable: "CEREBRAS_API_KEY",
        file: "cerebras-api-key",
        older_variable: None,
    },
    Host {
        domain: "cloudflare.com",
        variable: "CLOUDFLARE_API_KEY",
        file: "cloudflare-api-key",
        older_variable: None,
    },
    Host {
        domain: "nvidia.com",
        variable: "NVIDIA_API_KEY",
        file: "nvidia-api-key",
        older_variable: Some("NVIDIA_NIM_API_KEY"),
    },
];

impl Host {
    fn of(url: &Url) -> Option<&'static Self> {
        let name = format!(".{}", url.domain().filter(|_| url.scheme() == "https")?);
        HOSTS.iter().find(|host| name.ends_with(&format!(".{}", host.domain)))
    }

    fn key(&self, environment: &Environment) -> Option<String> {
        let variable = |name| environment.get(name).map(str::to_owned);
        variable(self.variable)
            .or_else(|| environment.home_file(&format!(".atrib/secrets/{}", self.file)))
            .or_else(|| variable(self.older_variable?))
    }
}

pub(super) struct Endpoint {
    pub config: LlmConfig,
    pub max_tokens: usize,
    /// The room for prompt and answer together.
    pub context_tokens: usize,
}

impl Endpoint {
    /// `Err` is the warning for the caller.
    pub fn resolve(environment: &Environment, llm: &LlmConfig, model: Option<&str>) -> Result<Self, String> {
        let own_key = environment.get("ATRIB_SUMMARIZE_API_KEY");
        let url =
            (environment.get("ATRIB_SUMMARIZE_BASE_URL").or(llm.url()).or(own_key.and(Some(DEFAULT_URL))))
                .ok_or("no LLM is named: set `llm` in foldout's config, or ATRIB_SUMMARIZE_BASE_URL")?;
        let url = Url::parse(url).map_err(|_| "ATRIB_SUMMARIZE_BASE_URL is not a URL")?;

        // The config's key and model are for its own host only.
        let configured = llm.url().and_then(|url| Url::parse(url).ok());
        let mut config = if configured.is_some_and(|configured| configured.origin() == url.origin()) {
            llm.clone()
        } else {
            let model = Some(DEFAULT_MODEL.into());
            let temperature = Some(DEFAULT_TEMPERATURE);
            LlmConfig { model, temperature, ..LlmConfig::default() }
        };
        let host = Host::of(&url);
        let key = own_key.map(str::to_owned).or_else(|| host?.key(environment));
        config.api_key = key.map(Into::into).or(config.api_key);
        if let (Some(host), None, None) = (host, &config.api_key, &config.api_key_file) {
            return Err(format!(
                "no API key for {}: set {} or ATRIB_SUMMARIZE_API_KEY",
                host.domain, host.variable
            ));
        }
        config.base_url = Some(url.into());
        config.model = model.or(environment.get("ATRIB_SUMMARIZE_MODEL")).map(str::to_owned).or(config.model);
        config.temperature = number(environment, "ATRIB_SUMMARIZE_TEMPERATURE")?.or(config.temperature);
        config.timeout_ms = number(environment, "ATRIB_SUMMARIZE_TIMEOUT_MS")?.unwrap_or(config.timeout_ms);

        let context_tokens = config.context_tokens.unwrap_or(ASSUMED_CONTEXT_TOKENS);
        let max_tokens = number(environment, "ATRIB_SUMMARIZE_MAX_TOKENS")?;
        let max_tokens = max_tokens.unwrap_or(DEFAULT_MAX_TOKENS.min(context_tokens / 4));
        Ok(Self { config, max_tokens, context_tokens })
    }
}

fn number<T: FromStr>(environment: &Environment, name: &str) -> Result<Option<T>, String> {
    environment
        .get(name)
        .map(|value| value.parse().map_err(|_| format!("{name} is not a number")))
        .transpose()
}

/// These name real hosts, so they only resolve and never call.
#[cfg(test)]
mod tests {
    use super::*;

    const BASE_URL: &str = "ATRIB_SUMMARIZE_BASE_URL";

    /// The URL and key that would be used. `~/.atrib/secrets` has an NVIDIA key.
    fn resolve(variables: &[(&str, &str)], llm: &LlmConfig) -> Result<(String, Option<String>), String> {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(home.path().join(".atrib/secrets")).unwrap();
        std::fs::write(home.path().join(".atrib/secrets/nvidia-api-key"), "from-file\n").unwrap();
        let environment = Environment::with(variables, Some(home.path().into()));
        let config = Endpoint::resolve(&environment, llm, None)?.config;
        Ok((config.base_url.unwrap(), config.api_key.map(|key| key.expose().to_owned())))
    }

    #[test]
    fn the_default_endpoint_needs_its_own_key_and_no_other_llm() {
        let none = LlmConfig::default();
        let own_key = [("ATRIB_SUMMARIZE_API_KEY", " k ")];
        assert!(resolve(&[("NVIDIA_API_KEY", "k")], &none).unwrap_err().contains("no LLM"));
        assert_eq!(resolve(&own_key, &none).unwrap(), (DEFAULT_URL.into(), Some("k".into())));
        let local = LlmConfig { base_url: Some("http://127.0.0.1/v1".into()), ..none };
        assert_eq!(resolve(&own_key, &local).unwrap().0, "http://127.0.0.1/v1");
    }

    #[test]
    fn each_key_goes_to_its_own_host() {
        let base_url = Some("https://mine.example".into());
        let api_key = Some(String::from("mine").into());
        let llm = LlmConfig { base_url, api_key, ..LlmConfig::default() };
        let key = |url| {
            let variables =
                [(BASE_URL, url), ("CEREBRAS_API_KEY", "cerebras"), ("NVIDIA_NIM_API_KEY", "nim")];
            resolve(&variables, &llm).map(|(_, key)| key)
        };
        assert_eq!(key("https://api.cerebras.ai/v1").unwrap().unwrap(), "cerebras");
        assert_eq!(key(DEFAULT_URL).unwrap().unwrap(), "from-file");
        assert_eq!(key("https://mine.example/v2").unwrap().unwrap(), "mine");
        assert!(key("https://api.cloudflare.com/v1").unwrap_err().contains("CLOUDFLARE_API_KEY"));
        for url in ["https://other.example", "https://notnvidia.com", "http://api.cerebras.ai"] {
            assert_eq!(key(url), Ok(None), "{url}");
        }
    }
}
