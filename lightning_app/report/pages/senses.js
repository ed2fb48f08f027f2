const fold = (text) => text.normalize("NFC").toLowerCase();
const columns = {
  word: (word) => word.lemma,
  uses: (word) => word.size,
  senses: (word) => word.senses.length,
};
if (data.words.some((word) => word.change)) columns.change = (word) => word.change?.change_graded;
const languages = new Set(data.words.map((word) => word.language));
let order = "senses";
let chosen;

data.words.forEach((word, number) => {
  word.number = number;
  word.folded = word.text.map((parts) => fold(parts.join("")));
});
const query = () => fold(byId("search").value.trim());
const matches = (word) => word.folded.flatMap((text, use) => (text.includes(query()) ? [use] : []));
const count = (number, name) => `${number.toLocaleString("en")} ${name}${number === 1 ? "" : "s"}`;

function ranked() {
  const key = columns[order];
  const named = (word) => fold(word.lemma).includes(query());
  const compare = (a, b) =>
    order === "word" ? a.lemma.localeCompare(b.lemma) : (key(b) ?? -1) - (key(a) ?? -1);
  return data.words
    .filter((word) => named(word) || matches(word).length)
    .sort((a, b) => named(b) - named(a) || compare(a, b));
}

function showWords() {
  const title = (name) => {
    const onclick = () => { order = name; showWords(); };
    return element("th", element("button", name, { onclick }), name === order ? { ariaSort: "other" } : {});
  };
  byId("columns").replaceChildren(...Object.keys(columns).map(title));
  const row = (word) => {
    const name = word.lemma + (languages.size > 1 ? ` (${word.language})` : "");
    const cells = [element("a", name, { href: `#${word.number}` }), word.size, word.senses.length];
    if (columns.change) cells.push(figure(columns.change(word)));
    const properties = { className: word === chosen ? "chosen" : "", onclick: () => (location.hash = word.number) };
    return element("tr", cells.map((cell) => element("td", cell)), properties);
  };
  byId("words").replaceChildren(...ranked().map(row));
}

function hover([before, target, after]) {
  const lines = (text) => (text.match(/.{1,50}(\s|$)|.{1,30}/gsu) ?? []).map(plain).join("<br>");
  return `${lines(before)}<b>${plain(target)}</b>${lines(after)}`;
}

function examples(word, uses, withSense = false) {
  const item = (use) => {
    const facts = [withSense && `sense ${word.sense[use] + 1}`, word.when[use]].filter(Boolean);
    const note = element("span", facts.length ? ` (${facts.join(", ")})` : "", { className: "note" });
    return element("li", [...sentence(word.text[use]), note]);
  };
  return element("ul", uses.map(item));
}

function showMap(word) {
  const found = new Set(matches(word));
  const traces = word.senses.map((_, sense) => {
    const uses = word.sense.flatMap((own, use) => (own === sense ? [use] : []));
    const opacity = uses.map((use) => (!found.size || found.has(use) ? 0.8 : 0.15));
    return {
      type: "scatter", mode: "markers", name: `sense ${sense + 1}`, hoverinfo: "text",
      x: uses.map((use) => word.x[use]), y: uses.map((use) => word.y[use]),
      text: uses.map((use) => hover(word.text[use])),
      marker: { color: colour(sense), size: 9, opacity },
    };
  });
  plot("map", traces, {
    xaxis: { visible: false }, yaxis: { visible: false }, showlegend: true, hovermode: "closest",
    hoverlabel: { align: "left", bgcolor: "white" }, margin: { l: 0, r: 0, t: 0, b: 0 },
  });
}

function showShares(word) {
  const totals = data.periods.map((_, at) => word.senses.reduce((sum, sense) => sum + sense.periods[at], 0));
  byId("time").hidden = totals.filter(Boolean).length < 2;
  if (byId("time").hidden) return;
  const traces = word.senses.map((sense, number) => ({
    type: "bar", name: `sense ${number + 1}`, marker: { color: colour(number) },
    x: data.periods.map(plain), y: sense.periods.map((uses, at) => uses / (totals[at] || 1)),
    customdata: sense.periods, hovertemplate: "%{y:.0%} (%{customdata})",
  }));
  plot("shares", traces, {
    barmode: "stack", showlegend: false, xaxis: { type: "category", automargin: true }, yaxis: { tickformat: ".0%" },
  });
}

function showWord() {
  const word = (chosen = data.words[location.hash.slice(1)] ?? chosen ?? ranked()[0]);
  document.title = `${word.lemma} · senses`;
  byId("lemma").textContent = word.lemma;
  const facts = [`${count(word.senses.length, "sense")} in ${count(word.size, "use")}`];
  if (word.text.length < word.size) facts.push(`the map and the search have ${word.text.length} of them`);
  if (word.change) {
    const { grouping1, grouping2, change_graded, gained, lost } = word.change;
    facts.push(`change from ${grouping1} to ${grouping2}: ${figure(change_graded)}`);
    if (gained) facts.push(`gained sense ${gained.replaceAll(" ", ", ")}`);
    if (lost) facts.push(`lost sense ${lost.replaceAll(" ", ", ")}`);
  }
  byId("summary").textContent = facts.join(" · ");
  showShares(word);
  showMap(word);
  const found = query() && !fold(word.lemma).includes(query()) ? matches(word) : [];
  const results = [element("h2", `${count(found.length, "sentence")} found`), examples(word, found, true)];
  byId("found").replaceChildren(...(found.length ? results : []));
  const card = (sense, number) => {
    const share = Math.round((100 * sense.size) / word.size);
    const parts = [element("h2", `Sense ${number + 1}: ${count(sense.size, "use")}, ${share}%`)];
    for (const kind of ["typical", "borderline"])
      if (sense[kind].length) parts.push(element("h3", kind.toUpperCase()), examples(word, sense[kind]));
    return element("section", parts, { className: "sense", style: `border-color: ${colour(number)}` });
  };
  byId("senses").replaceChildren(...word.senses.map(card));
  showWords();
}

byId("search").oninput = () => {
  const words = ranked();
  if (words.length && !words.includes(chosen)) location.hash = words[0].number;
  showWord();
};
window.onhashchange = showWord;
showWord();
