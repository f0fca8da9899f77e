const [input, status, list] = ["input", "p", "ul"].map((tag) => document.querySelector(tag));

input.addEventListener("change", async () => {
  const ticket = await (await fetch("/tickets", {method: "POST"})).json();
  const form = new FormData();
  form.append("file", input.files[0]);
  // Straight to AID, on another origin and without a key.
  const response = await fetch(ticket.url, {method: "POST", body: form});
  status.textContent = response.ok ? "Uploaded. It shows below once it is scanned." : (await response.json()).detail;
  input.value = "";
});

let shown;
setInterval(async () => {
  const answer = await (await fetch("/attachments")).text();
  if (answer !== shown) {
    shown = answer;
    list.replaceChildren(...JSON.parse(answer).map(draw));
  }
}, 500);

function draw({id, name, security_status: verdict, downloadable}) {
  const item = document.createElement("li");
  const link = Object.assign(document.createElement("a"), {href: `/download?id=${id}`, textContent: name});
  item.append(downloadable ? link : name, ` (${verdict})`);
  return item;
}
