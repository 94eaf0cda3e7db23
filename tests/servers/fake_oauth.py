"""A strict OAuth authorization server, whose user agrees at once.

It checks the client, the redirect URI, PKCE and `resource`, and a refresh token works once.
POST /revoke refuses the current access token, and POST /settings changes its `Settings`.
GET /grants lists the parameters of each request for a code or a token.
"""

import base64
import hashlib
import itertools
import json
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode, urlsplit

Answer = tuple[int, object, dict[str, str]]
Form = dict[str, str]

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"


@dataclass
class Settings:
    resource_path: str = "/mcp"
    # The scopes in a 401, in the resource's metadata, and those that a token must have.
    challenge_scopes: str = ""
    resource_scopes: list[str] = field(default_factory=list)
    needed_scopes: str = ""
    registers: bool = True
    takes_documents: bool = False
    # Parameters with which the browser is sent back, in place of a code.
    denial: Form = field(default_factory=dict)
    is_busy: bool = False


class Authority:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.settings = Settings()
        self.numbers = itertools.count(1)
        self.clients = {"by-hand"}
        self.grants: list[Form] = []
        self.consent: Form = {}
        self.access_token = self.refresh_token = ""

    def answer(self, method: str, target: str, authorization: str | None, body: bytes) -> Answer | None:
        """The answer to a request, or None if it is for the MCP server and may pass."""
        url = urlsplit(target)
        if url.path.startswith(RESOURCE_METADATA):
            return 200, self.resource_metadata(), {}
        match url.path:
            case "/.well-known/oauth-authorization-server":
                return 200, self.metadata(), {}
            case "/register" if self.settings.registers:
                self.clients.add("client")
                return 201, {"client_id": "client", "redirect_uris": json.loads(body)["redirect_uris"]}, {}
            case "/authorize":
                return self.authorize(dict(parse_qsl(url.query)))
            case "/token":
                return self.grant(dict(parse_qsl(body.decode())))
            case "/revoke":
                self.access_token = ""
                return 200, None, {}
            case "/settings":
                self.settings = replace(self.settings, **json.loads(body))
                return 200, None, {}
            case "/grants":
                return 200, self.grants, {}
        return (405, None, {}) if method == "GET" else self.challenge(authorization)

    def resource(self) -> str:
        return self.origin + self.settings.resource_path

    def resource_metadata(self) -> object:
        scopes = {"scopes_supported": self.settings.resource_scopes} if self.settings.resource_scopes else {}
        return {"resource": self.resource(), "authorization_servers": [self.origin], **scopes}

    def metadata(self) -> object:
        registration = {"registration_endpoint": f"{self.origin}/register"} if self.settings.registers else {}
        return {
            "issuer": self.origin,
            "authorization_endpoint": f"{self.origin}/authorize",
            "token_endpoint": f"{self.origin}/token",
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "scopes_supported": ["read", "write", "admin"],
            "client_id_metadata_document_supported": self.settings.takes_documents,
            "authorization_response_iss_parameter_supported": True,
            **registration,
        }

    def challenge(self, authorization: str | None) -> Answer | None:
        settings = self.settings
        challenge = f'Bearer resource_metadata="{self.origin}{RESOURCE_METADATA}"'
        if not self.access_token or authorization != f"Bearer {self.access_token}":
            scope = f', scope="{settings.challenge_scopes}"' if settings.challenge_scopes else ""
            return 401, None, {"WWW-Authenticate": challenge + scope}
        if set(settings.needed_scopes.split()) <= set(self.consent.get("scope", "").split()):
            return None
        challenge += f', error="insufficient_scope", scope="{settings.needed_scopes}"'
        return 403, None, {"WWW-Authenticate": challenge}

    def authorize(self, query: Form) -> Answer:
        self.grants.append(query)
        is_document = self.settings.takes_documents and query["client_id"].startswith("https://")
        if query["client_id"] not in self.clients and not is_document:
            return 400, {"error": "invalid_client"}, {}
        if query.get("resource") != self.resource():
            return 400, {"error": "invalid_target"}, {}
        self.consent = query
        outcome = self.settings.denial or {"code": "granted"}
        back = urlencode({"state": query["state"], "iss": self.origin} | outcome)
        return 302, None, {"Location": f"{query['redirect_uri']}?{back}"}

    def grant(self, form: Form) -> Answer:
        self.grants.append(form)
        if self.settings.is_busy:
            return 429, {"error": f"too many uses of {self.refresh_token}"}, {"Retry-After": "17"}
        if error := self.fault_in(form):
            return 400, {"error": error}, {}
        number = next(self.numbers)
        self.access_token, self.refresh_token = f"planted-access-{number}", f"planted-refresh-{number}"
        tokens = {"access_token": self.access_token, "refresh_token": self.refresh_token}
        return 200, {"token_type": "Bearer", "expires_in": 3600, **tokens}, {}

    def fault_in(self, form: Form) -> str | None:
        if form.get("client_id") != self.consent["client_id"]:
            return "invalid_client"
        if form.get("resource") != self.consent["resource"]:
            return "invalid_target"
        if form["grant_type"] == "refresh_token":
            return None if form["refresh_token"] == self.refresh_token else "invalid_grant"
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        proves_code = base64.urlsafe_b64encode(digest).rstrip(b"=").decode() == self.consent["code_challenge"]
        is_valid = proves_code and form["redirect_uri"] == self.consent["redirect_uri"]
        return None if is_valid else "invalid_grant"
