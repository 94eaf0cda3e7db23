"""An OAuth authorization server that agrees at once. POST /revoke refuses the current access token."""

import base64
import hashlib
import itertools
import json
from urllib.parse import parse_qsl, urlencode, urlsplit

Answer = tuple[int, object, dict[str, str]]


class Authority:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.numbers = itertools.count(1)
        self.challenge = self.access_token = self.refresh_token = ""

    def answer(self, target: str, authorization: str | None, body: bytes) -> Answer | None:
        """The answer to a request, or None if it is for the MCP server and may pass."""
        origin, url = self.origin, urlsplit(target)
        resource = "/.well-known/oauth-protected-resource"
        if url.path.startswith(resource):
            return 200, {"resource": f"{origin}/mcp", "authorization_servers": [origin]}, {}
        match url.path:
            case "/.well-known/oauth-authorization-server":
                endpoints = {"authorization": "authorize", "token": "token", "registration": "register"}
                metadata = {f"{kind}_endpoint": f"{origin}/{path}" for kind, path in endpoints.items()}
                support = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
                return 200, {"issuer": origin, **metadata, **support}, {}
            case "/register":
                return 201, {"client_id": "client", "redirect_uris": json.loads(body)["redirect_uris"]}, {}
            case "/authorize":
                query = dict(parse_qsl(url.query))
                self.challenge = query["code_challenge"]
                back = urlencode({"code": "granted", "state": query["state"]})
                return 302, None, {"Location": f"{query['redirect_uri']}?{back}"}
            case "/token":
                return self.grant(dict(parse_qsl(body.decode())))
            case "/revoke":
                self.access_token = ""
                return 200, None, {}
        if self.access_token and authorization == f"Bearer {self.access_token}":
            return None
        return 401, None, {"WWW-Authenticate": f'Bearer resource_metadata="{origin}{resource}"'}

    def grant(self, form: dict[str, str]) -> Answer:
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        proves_code = base64.urlsafe_b64encode(digest).rstrip(b"=").decode() == self.challenge
        if not proves_code and form.get("refresh_token") != self.refresh_token:
            return 400, {"error": "invalid_grant"}, {}
        number = next(self.numbers)
        self.access_token, self.refresh_token = f"planted-access-{number}", f"planted-refresh-{number}"
        tokens = {"access_token": self.access_token, "refresh_token": self.refresh_token}
        return 200, {"token_type": "Bearer", "expires_in": 3600, **tokens}, {}
