"""What other people's pages do with AID in Chromium: upload with Uppy, and show files inline."""

import base64
import io
import os
import subprocess
import wave

import pytest
from browser import shared_browser
from harness import ROOT, until
from PIL import Image
from proxy import Mock
from samples.readable import saved
from selenium.webdriver import Keys
from uplink import Uplink

SETTINGS = {"AID_MAX_UPLOAD_SIZE": "16MiB"}
CLIENTS = ROOT / "build/tools/clients"
UPPY = """
import Uppy from "@uppy/core";
import Tus from "@uppy/tus";

const [input, output] = ["input", "output"].map((tag) => document.querySelector(tag));
const uppy = new Uppy({autoProceed: true}).use(Tus, {});
uppy.addPreProcessor(async ([id]) =>
  uppy.setFileState(id, {tus: {endpoint: location.hash.slice(1)}}));
uppy.on("upload-success", (file, {body}) =>
  (output.value = `stored ${body.xhr.getResponseHeader("Aid-Version-Id")}`));
uppy.on("upload-error", (file, error) => (output.value = `failed ${error.message}`));
input.onchange = () => uppy.addFile(input.files[0]);
"""
RECORD_VIDEO = """
const canvas = Object.assign(document.createElement("canvas"), {width: 160, height: 120});
const [recorder, pen] = [new MediaRecorder(canvas.captureStream()), canvas.getContext("2d")];
const painting = setInterval(() => pen.fillRect(0, 0, 160 * Math.random(), 120), 20);
const pieces = [];
recorder.ondataavailable = ({data}) => pieces.push(data) && data.size > 200 && recorder.stop();
recorder.onstop = async () => {
  clearInterval(painting);
  arguments[0](btoa(String.fromCharCode(...new Uint8Array(await new Blob(pieces).arrayBuffer()))));
};
recorder.start(200);
"""
RED = Image.new("RGB", (200, 200), "red")
SCRIPT = b"<script>document.title = 'ran'</script>"
HTML = b"<!doctype html><html><body><h1>A page</h1>" + SCRIPT + b"</body></html>"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg">' + SCRIPT + b"</svg>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    yield from shared_browser(tmp_path_factory.mktemp("downloads"))


@pytest.fixture
def serve(running):
    """An application's page, on an origin of its own."""
    headers = {"Content-Type": "text/html; charset=utf-8"}
    return lambda body: running(Mock(lambda _: (200, headers, body))).url


@pytest.fixture
def uppy_page(client, serve):
    command = [CLIENTS / "node_modules/.bin/esbuild", "--bundle", "--minify"]
    bundle = subprocess.check_output(command, input=UPPY.encode(), cwd=CLIENTS)
    url = serve(b"<input type=file><output></output><script>" + bundle + b"</script>")
    client.change("workspace", allowed_origins=[url])
    return url


def test_uppy_goes_on_behind_a_ticket_after_a_cut(client, browser, uppy_page, folder, running):
    uplink, content = running(Uplink(client)), os.urandom(12 << 20)
    ticket = uplink.client.create("tickets", reference="order 17")
    browser.get(f"{uppy_page}#{ticket['resumable_url']}")
    uplink.cut_after(6 << 20)
    browser.choose(folder / "Grüße 1.bin", content)
    uplink.await_cut(), uplink.mend()
    browser.one("output", "stored")

    (document,) = client.items("documents", reference="order 17")
    version = client.verdict(document["latest_version"])
    assert (version["name"], client.content(version).body) == ("Grüße 1.bin", content)
    assert browser.one("output").text == f"stored {version['version_id']}"
    assert uplink.count("HEAD /") > 0 and len(uplink.sent) < 16 << 20


def test_uppy_does_not_take_a_refusal_for_success(client, browser, uppy_page, folder):
    browser.get(f"{uppy_page}#{client.create('tickets', max_size=10)['resumable_url']}")
    browser.choose(folder / "large.txt", b"more than ten bytes")
    browser.one("output", "failed", "upload-too-large")
    assert client.items("documents") == []


def sound():
    with wave.open(buffer := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(16_000))
    return buffer.getvalue()


def shows_red(browser):
    picture = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    return sum(n for n, (r, g, _) in picture.getcolors(1 << 24) if r > 240 and g < 20) > 10_000


def can_play(browser):
    return browser.execute_script("return document.querySelector('audio, video')?.readyState > 1")


def shows_words(browser):
    return browser.one("pre", "Grüße <b>")


def inline_link(client, content, name):
    version = client.scanned(content, name)
    assert version["downloadable"]
    return client.create(f"versions/{version['version_id']}/links?disposition=inline")["url"]


def test_safe_types_are_shown_in_a_tab_in_a_page_and_in_the_workspace(client, browser, serve):
    browser.get(serve(b"<p>"))
    film = base64.b64decode(browser.execute_async_script(RECORD_VIDEO))
    files = [
        ("picture.dat", saved(RED, "PNG"), "img", shows_red),
        ("paper.pdf", saved(RED, "PDF"), "iframe", shows_red),
        ("sound.wav", sound(), "audio", can_play),
        ("film.webm", film, "video", can_play),
        ("note.txt", "Grüße <b>".encode(), None, shows_words),
    ]
    for name, content, tag, is_shown in files:
        link = inline_link(client, content, name)
        browser.get(link), until(lambda: is_shown(browser))
        if tag:
            browser.get(serve(f"<{tag} src='{link}' width=600 height=500></{tag}>".encode()))
            until(lambda: is_shown(browser))

    for encoding in ("utf-16", "utf-8-sig", "cp1252"):
        client.scanned("Grüße <b>\r\n".encode(encoding), f"{encoding}.txt")
        files.append((f"{encoding}.txt", None, None, shows_words))
    browser.complaints(), browser.get(f"{client.url}/ui/#key={client.key}")
    for name, _, _, is_shown in files:
        browser.named(f"View: {name}").click(), until(lambda: is_shown(browser))
        browser.keep_picture(f"view-{name}")
        browser.press(Keys.ESCAPE), browser.none(".viewer")
    assert browser.complaints() == []


@pytest.mark.parametrize(
    "name, content",
    [("a.html", HTML), ("b.svg", SVG), ("c.png", HTML), ("d.pdf", SVG), ("e.txt", HTML)],
)
def test_html_and_svg_are_downloaded_and_never_run(client, browser, serve, name, content):
    start = serve(b"<title>start</title>")
    browser.get(start), browser.get(inline_link(client, content, name))
    until(lambda: (browser.downloads / name).exists())
    assert (browser.current_url, browser.title) == (f"{start}/", "start")
    assert not client.items("documents")[0]["latest_version"]["viewable"]


def test_markup_behind_a_harmless_start_stays_inert(client, browser):
    for name, content in [("a.html", b"Dear reader,\n" * 9000), ("b.html", saved(RED, "GIF"))]:
        browser.get(inline_link(client, content + HTML, name))
        assert browser.title != "ran" and browser.all("h1") == []
