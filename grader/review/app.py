"""The marking app, and the guards that keep other people and other sites out of it."""

import hmac
import re
import secrets
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import Flask, g, redirect, request, send_file
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Request, Response

from .. import package
from ..errors import UserError
from . import marking, similar_work, students, web
from .claims import Claims
from .publisher import Publisher
from .saves import Saves

HEADERS = {
    "Content-Security-Policy": web.POLICY,
    "Referrer-Policy": "same-origin",  # a link in a student's answer must not carry the token away
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
DRAFT_KEPT = "What you typed is not saved, but your browser keeps it. It is there when you open that page again."
BARE_PAGE = Markup(  # the usual layout needs the gradebook
    '<!doctype html><link rel="icon" href="data:,"><title>The gradebook cannot be used</title>'
    '<p>{}</p><p>{}</p><p><a href="">Open the page again</a></p>'
)


def create_app(folder: Path, token: str, publisher: Publisher) -> Flask:
    """Every address starts with the token. It is not in a cookie, as browsers send those to every port of a host."""
    app = Flask(__name__, static_folder=None)
    app.config.update(FOLDER=folder, PUBLISHER=publisher, CLAIMS=Claims(), SAVES=Saves(), SEARCH=similar_work.Search())
    app.config["MAX_CONTENT_LENGTH"] = 2**20
    for module in (students, marking, similar_work):
        app.register_blueprint(module.views)

    @app.before_request
    def begin() -> None:
        g.cleanup = ExitStack()
        g.browser = request.cookies.get("bayesgrade-browser") or secrets.token_hex(8)

    @app.after_request
    def finish(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        _remember(response, "browser", g.browser)
        if request.method == "POST":
            publisher.wake()
        return response

    @app.teardown_request
    def end(error: BaseException | None) -> None:
        g.cleanup.close()

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> ResponseReturnValue:
        comment = request.form.get("comment") if error.code == 404 else None
        return web.render("message", heading=error.name, message=error.description, comment=comment), error.code or 500

    @app.errorhandler(UserError)
    def broken(error: UserError) -> Response:
        return Response(BARE_PAGE.format(error, DRAFT_KEPT if request.form else ""), 503, mimetype="text/html")

    @app.get("/<any(keys, drafts):name>.js")
    def script(name: str) -> Response:
        return send_file(package.folder("templates") / "review" / f"{name}.js", mimetype="text/javascript")

    @app.post("/marker")
    def marker() -> Response:
        back = request.form.get("back", "")
        response = redirect(back if re.fullmatch(r"\./\w*\?[!-~]*", back) else "./", 303)
        _remember(response, "marker", quote(request.form.get("marker", "")[:60]))
        _remember(response, "names", "hidden" if request.form.get("hide") else "shown")
        return response

    app.wsgi_app = _TokenGuard(app.wsgi_app, token)  # type: ignore[method-assign]
    return app


def _remember(response: Response, name: str, value: str) -> None:
    response.set_cookie(f"bayesgrade-{name}", value, max_age=180 * 86_400, httponly=True, samesite="Lax")


class _TokenGuard:
    def __init__(self, app: Any, token: str) -> None:
        self.app, self.token = app, token

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        token, slash, rest = environ.get("PATH_INFO", "").lstrip("/").partition("/")
        if not (_is_local(Request(environ)) and hmac.compare_digest(token.encode(), self.token.encode())):
            message = "Open the whole address that `bayesgrade review` printed. It changes at each start."
            message += f"\n\n{DRAFT_KEPT}" * (environ["REQUEST_METHOD"] == "POST")
            return Response(message, 403, HEADERS, mimetype="text/plain")(environ, start_response)
        if not slash:
            return redirect(f"/{token}/")(environ, start_response)
        return self.app({**environ, "SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{rest}"}, start_response)


def _is_local(asked: Request) -> bool:
    """Whether the request names this machine, and is no form from another site. An SSH tunnel may change the port."""
    host = asked.headers.get("Host", "")
    if not re.fullmatch(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", host):
        return False
    return asked.method in ("GET", "HEAD") or asked.headers.get("Origin", f"http://{host}") == f"http://{host}"
