// The Pages section: filters, the gallery, the tables of pages and documents, and the page view.

const PAGE_VIEW = "page view";
const CARDS_AT_FIRST = 12;
const CARDS_MORE = 24;
const MOST_OPTIONS = 2000; // a longer list makes the browser slow; a click in a table adds what is missing

class Explorer {
  constructor(listing, { vocabulary, gallery, leading }) {
    Object.assign(this, { listing, vocabulary, link: "" });
    const { namesAndViews, documents } = listing;
    this.names = namesAndViews.filter((_, at) => at % 2 === 0);
    this.documentOfPage = documents ? Array.from(documents.ofPage, (row) => documents.names[row]) : [];
    listing.count = this.names.length;
    listing.searchText = this.names.map((name, page) => `${name}\n${this.documentOfPage[page] ?? ""}`.toLowerCase());
    this.drawn = new Map(gallery.map((entry) => [entry.row, entry]));
    [this.leading, this.faults] = [leading, "faults"].map((wanted) => listing.pages.find(({ key }) => key === wanted));
    this.form = one("#filters");
    this.fields = this.form.elements;
    this.dialog = one("#page-view");
    this.viewer = new Viewer(this.dialog, vocabulary, (way) => this.step(way));
    this.addTables();
    this.addOptions();
    this.listen();
    this.update();
  }

  addTables() {
    const { documents } = this.listing;
    const documentLink = (row) => element("a", { href: "#pages", "data-list": `document:${row}` }, documents.names[row]);
    this.pageTable = new PagedTable(one("#page-table"), "page", () => this.showCards(CARDS_AT_FIRST));
    this.nameColumns = [{ label: "Page", kind: "text", values: this.names, cell: (row) => this.pageLink(row) }];
    if (!documents) return;
    const named = { label: "Document", kind: "text" };
    this.nameColumns.push({ ...named, values: this.documentOfPage, cell: (page) => documentLink(documents.ofPage[page]) });
    this.documentColumns = [{ ...named, values: documents.names, cell: documentLink }, ...documents.columns];
    this.documentTable = new PagedTable(one("#document-table"), "document");
  }

  pageLink(row) {
    const [name, view] = [this.names[row], this.listing.namesAndViews[2 * row + 1]];
    if (this.drawn.has(row)) return element("a", { href: "#pages", "data-row": row }, name);
    const title = `${name} is not drawn in this file. This opens its view in the pages folder, if that is beside it.`;
    return view ? element("a", { href: view, class: "elsewhere", title }, name) : undefined;
  }

  addOptions() {
    const options = (names, prefix = "") => names.slice(0, MOST_OPTIONS).map((name, at) => new Option(name, prefix + at));
    const byName = (list) => list.sort((a, b) => compareValues(naturalKey(a.text), naturalKey(b.text), 1));
    const { fields, listing, vocabulary } = this;
    fields.class.append(...byName(options(vocabulary.classes)));
    fields.cause.append(...options(vocabulary.causes.map(([label]) => label)));
    fields.document.append(...byName(options(listing.documents?.names ?? [])));
    fields.slice.append(
      ...listing.slices.map(({ key, names }, at) => element("optgroup", { label: key }, ...byName(options(names, `${at}:`)))),
    );
    for (const select of all("select", this.form)) select.parentElement.hidden = select.length < 2;
  }

  listen() {
    this.form.addEventListener("input", () => this.update());
    this.form.addEventListener("submit", (event) => event.preventDefault());
    one("#clear").addEventListener("click", () => this.follow(""));
    one("#more").addEventListener("click", () => this.showCards(this.cardCount + CARDS_MORE));
    one("[data-close]", this.dialog).addEventListener("click", () => this.dialog.close());
    // The page view fills the window, so it has an entry in the history: Back closes it, and does not leave the report.
    addEventListener("popstate", () => this.dialog.close());
    this.dialog.addEventListener("close", () => this.dialog.open || (this.closing = this.leaveView()));
    document.addEventListener("click", (event) => {
      const { list, row, page, finding } = event.target.closest("[data-list], [data-row], [data-page]")?.dataset ?? {};
      if (list) {
        this.follow(list);
        event.preventDefault();
        this.goToPages();
      } else if (row) {
        event.preventDefault();
        this.open(Number(row), this.drawnRows, this.query?.mark);
      } else if (page) {
        this.openExample(event, Number(page), Number(finding));
      }
    });
  }

  async leaveView() {
    if (history.state === PAGE_VIEW) {
      history.back();
      await new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
    }
    // Going back to an address with a # takes the focus away, just after the event.
    await new Promise((resolve) => setTimeout(resolve));
    if (document.activeElement === document.body) this.opener.focus({ preventScroll: true });
  }

  /** By way of the address, so that Back returns to the link. */
  goToPages() {
    history.pushState(null, "", "#pages");
    one("#pages").scrollIntoView();
    one("#selection").focus({ preventScroll: true });
  }

  /** Replaces the filters with what a link asks for. */
  follow(link) {
    const [kind, first, second] = link.split(":");
    const { fields, listing } = this;
    const choose = (select, value, name) => {
      select.value = value;
      if (select.value !== value) select.append(new Option(name, value, false, true));
    };
    this.form.reset();
    this.link = "";
    this.pageTable.sorting = null;
    if (kind === "class") choose(fields.class, first, this.vocabulary.classes[first]);
    else if (kind === "fault") [fields.cause.value, fields.class.value] = [first, Number(second) === ANY ? "" : second];
    else if (kind === "slice") choose(fields.slice, `${first}:${second}`, listing.slices[first].names[second]);
    else if (kind === "document") choose(fields.document, first, listing.documents.names[first]);
    else this.link = link;
    one('[data-tabs="Table"] [aria-pressed]')?.click();
    this.update();
  }

  update() {
    const { fields, listing } = this;
    const chosen = (select) => (select.value ? Number(select.value) : ANY);
    const { rows, query } = selectPages(listing, this.vocabulary, {
      search: fields.search.value.trim(),
      label: chosen(fields.class),
      cause: chosen(fields.cause),
      slice: fields.slice.value && fields.slice.value.split(":").map(Number),
      document: chosen(fields.document),
      link: this.link,
    });
    this.query = query;
    const amounts = query ? [{ label: query.heading, kind: query.kind, values: query.amounts }] : [];
    this.pageTable.show([...this.nameColumns, ...amounts, ...listing.pages], rows);
    if (this.documentTable) {
      const documents = Int32Array.from(new Set(rows.map((page) => listing.documents.ofPage[page])));
      this.documentTable.show(this.documentColumns, [...documents.sort()]);
    }
    const share = rows.length < listing.count ? `${NUMBERS.format(rows.length)} of ` : "";
    const asked = query?.text ? [element("span", { class: "asked" }, query.text)] : [];
    one("#selection").replaceChildren(`${share}${counted(listing.count, "page")} `, ...asked);
    this.showCards(CARDS_AT_FIRST);
  }

  showCards(count) {
    const { rows } = this.pageTable;
    const gallery = one("#gallery");
    const kept = count > CARDS_AT_FIRST ? gallery.children.length : 0;
    this.cardCount = count;
    this.drawnRows = rows.filter((row) => this.drawn.has(row));
    if (!kept) gallery.replaceChildren();
    gallery.append(...this.drawnRows.slice(kept, count).map((row) => this.card(row)));
    if (kept) one("button", gallery.children[kept]).focus();
    one("#more").hidden = this.drawnRows.length <= count;
    const notes = [];
    if (this.drawnRows.length > count) notes.push(`${NUMBERS.format(count)} of ${NUMBERS.format(this.drawnRows.length)} shown.`);
    if (rows.length > this.drawnRows.length) {
      notes.push(`The table has ${counted(rows.length - this.drawnRows.length, "more page")}, not drawn in this file.`);
    }
    one("#shown").textContent = rows.length ? notes.join(" ") : "No page passes these filters.";
  }

  card(row) {
    const [frame, mark] = [element("span", { class: "frame" }), this.query?.mark];
    this.load(row).then(([record, image]) => frame.append(thumbnail(record, image, this.vocabulary, mark)));
    const score = figureText(this.leading.values[row], "score");
    const figures = [score && `${this.leading.label} ${score}`, counted(this.faults.values[row], "fault")];
    const caption = element("span", { class: "caption" }, element("b", {}, this.names[row]), figures.filter(Boolean).join(" · "));
    return element("li", {}, element("button", { type: "button", "data-row": row, title: this.names[row] }, frame, caption));
  }

  async load(row) {
    const entry = this.drawn.get(row);
    entry.unpacked ??= unpack(entry.record);
    return [await entry.unpacked, entry.image ?? one(`#image-${entry.page}`)?.getAttribute("href")];
  }

  /** A finding's example, among the finding's other pages. */
  openExample(event, page, finding) {
    const rowOf = new Map([...this.drawn.values()].map((entry) => [entry.page, entry.row]));
    event.preventDefault();
    const examples = all(`.example[data-finding="${finding}"]`).map((link) => rowOf.get(Number(link.dataset.page)));
    const { amounts, mark } = linkQuery(`finding:${finding}:0`, this.listing, this.vocabulary);
    const others = [...this.drawn.keys()].filter((row) => amounts[row] >= 0).sort((a, b) => amounts[b] - amounts[a]);
    this.open(rowOf.get(page), [...new Set([...examples, ...others])], mark);
  }

  async open(row, rows, mark) {
    const at = rows.indexOf(row);
    const visit = (this.visit = { at, rows, mark });
    const [record, image] = await this.load(row);
    await this.closing;
    if (visit !== this.visit) return;
    if (!this.dialog.open) {
      this.opener = document.activeElement;
      history.pushState(PAGE_VIEW, "");
      this.dialog.showModal();
    }
    const place = `${NUMBERS.format(at + 1)} of ${NUMBERS.format(rows.length)}`;
    this.viewer.show(record, image, { place, hasPrevious: at > 0, hasNext: at < rows.length - 1, mark });
  }

  step(way) {
    const { at, rows, mark } = this.visit;
    if (rows[at + way] !== undefined) this.open(rows[at + way], rows, mark);
  }
}

unpack(JSON.parse(one("#listing").textContent)).then((listing) => {
  new Explorer(listing, JSON.parse(one("#data").textContent));
  document.documentElement.classList.add("ready");
});
