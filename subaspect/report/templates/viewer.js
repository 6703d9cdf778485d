(() => {
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("examples").textContent);
  const switches = ["importance", "diversity", "position"].map(byId);
  const picker = byId("document");
  const known = data.examples[0].summaries;
  let code = data.code in known ? data.code : "xxx";

  // Documents reach the page as text nodes only, so markup in them is never parsed.
  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  function struck(sentence, cuts) {
    const characters = Array.from(sentence); // Cuts count code points, as Python does.
    const pieces = [];
    let done = 0;
    for (const [start, end] of cuts) {
      pieces.push(characters.slice(done, start).join(""), element("del", characters.slice(start, end).join("")));
      done = end;
    }
    return [...pieces, characters.slice(done).join("")];
  }

  function show() {
    const example = data.examples[picker.selectedIndex];
    const { reached, picks: chosen } = example.summaries[code];
    switches.forEach((input, place) => {
      input.checked = code[place] === "1";
      input.indeterminate = code[place] === "x";
    });
    byId("no-code").setAttribute("aria-pressed", code === "xxx");

    const text = document.createDocumentFragment();
    example.sentences.forEach((sentence, index) => {
      const pick = chosen.find((each) => each.index === index);
      const node = pick ? element("mark", ...struck(sentence, pick.cuts)) : element("span", sentence);
      node.dataset.index = index;
      text.append(node, " ");
    });
    byId("text").replaceChildren(text);

    const kept = chosen.filter((pick) => pick.text);
    byId("summary").replaceChildren(...kept.map((pick) => {
      const link = element("button", pick.index + 1);
      link.title = `Go to sentence ${pick.index + 1}`;
      link.onclick = () => byId("text").children[pick.index].scrollIntoView({ block: "center" });
      return element("li", link, element("span", pick.text));
    }));
    byId("status").textContent =
      `${code === "xxx" ? "no code" : "code " + code}, ${kept.length} of ${example.sentences.length} sentences`;
    byId("missed").hidden = [...code].every((bit, place) => bit === "x" || bit === reached[place]);
    byId("missed").textContent = `Asked for ${code}, but this summary maps to ${reached}.`;
    byId("cut-key").hidden = !chosen.some((pick) => pick.cuts.length);
    byId("reference-box").hidden = !example.reference;
    byId("reference").replaceChildren(...(example.reference ?? []).map((sentence) => element("li", sentence)));
  }

  data.examples.forEach((example, index) => {
    const start = Array.from(example.sentences.slice(0, 5).join(" ")).slice(0, 60).join("");
    const option = new Option(`${index + 1}. ${start}…`);
    option.title = example.id;
    picker.add(option);
  });
  picker.hidden = data.examples.length === 1;
  picker.onchange = () => {
    show();
    byId("text").scrollTop = 0;
  };
  for (const input of switches) {
    input.onchange = () => {
      code = switches.map((each) => Number(each.checked)).join("");
      show();
    };
  }
  byId("no-code").onclick = () => {
    code = "xxx";
    show();
  };
  show();
})();
