// Every string comes from JSON, and so is set as text.
#let r = json(bytes(sys.inputs.report))
#let strongs = ("#66707d", "#b3411b", "#1a62b8", "#1d7346", "#7a3fb0", "#856400", "#0d6f7c", "#ad2c6f", "#5b4636", "#f0c674").map(rgb)
#let pales = ("#e9ecef", "#ffe0d2", "#d9e9ff", "#d3f1df", "#ecdffb", "#fbefb9", "#cdf0f4", "#fddcec", "#ebe0d5").map(rgb)
#let rule = 0.5pt + rgb("#c5cbd3")
#let quiet(body) = text(size: 8.5pt, fill: rgb("#535d6b"), body)
#let tag(number, colour) = box(fill: strongs.at(colour), radius: 5pt, inset: (x: 3.5pt), outset: (y: 2.2pt), text(size: 7.5pt, fill: white, weight: "bold", str(number)))
// A name in a right-to-left script must not reorder the words around it.
#let alone(name) = "\u{2068}" + name + "\u{2069}"
#let families = ("Noto Sans", "DejaVu Sans", "Libertinus Serif", "Noto Sans Arabic", "Noto Sans Hebrew", "Noto Sans CJK SC")
#let spoken(side, body) = {
  let regional = (ja: ("Noto Sans CJK JP",), ko: ("Noto Sans CJK KR",)).at(side.code, default: ())
  set text(lang: side.code, dir: if side.is_leftwards { rtl } else { ltr }, font: families.slice(0, 1) + regional + families.slice(3) + families.slice(1, 3))
  block(width: 100%, body)
}
#let notice(title, body) = block(width: 100%, fill: rgb("#fff8e6"), stroke: (left: 2.5pt + rgb("#9a6b00")), inset: 8pt)[*#title* #body]

#set document(title: r.name + " · Crosstrace report", keywords: (r.sha256,))
#set page(paper: "a4", margin: 2cm, footer: context quiet[SHA-256 #r.sha256 #h(1fr) #counter(page).display("1 / 1", both: true)])
#set text(font: families, size: 9.5pt)
#set par(leading: 0.7em)
#show heading.where(level: 1): set text(size: 12pt)
#show heading.where(level: 1): set block(above: 1.8em, below: 0.9em)

#grid(
  columns: (1fr, auto), align: bottom, column-gutter: 1cm,
  [#quiet[Crosstrace report] \ #text(size: 16pt, weight: "bold", alone(r.name)) \ #r.tally #if r.excluded != "" [(#r.excluded of the text)]],
  [#text(size: 26pt, weight: "bold", r.similarity) similarity #if r.unchecked != () [\ *Incomplete*]],
)
#block(width: 100%, height: 14pt, fill: rgb("#f4f6f8"), stroke: rule, below: 5pt, for bar in r.strip {
  place(dx: bar.left * 1%, rect(width: bar.width * 1%, height: 100%, fill: if bar.colour == 0 { rgb("#c3c9d1") } else { strongs.at(bar.colour) }))
})
#quiet[Start #h(1fr) End]

#quiet(r.caution)
#if r.lacks_fonts { notice[Some characters are missing.][This machine has no font for them, and they appear as boxes. Install the Noto fonts, or use the HTML report.] }
#if r.is_empty { notice[The library had no sources,][so nothing could match.] }
#if r.unchecked != () { notice[Not checked][#list(..r.unchecked.map(each => [#each.place: #each.detail.]))] }
#if r.flags != () { notice[Flags][#list(..r.flags.map(each => [*#each.kind*, #each.place: #alone(each.detail)]))] }

#if r.sources != () [
  = Sources
  #table(columns: (auto, 1fr, auto), stroke: (top: rule, bottom: rule, rest: none), ..r.sources.map(source => (
    tag(source.number, source.colour),
    [#(source.name, ..source.credit, source.url).filter(each => each != "").map(alone).join(" · ") \
     #quiet[#source.relation · #source.language · #source.matches #if source.excluded != "" [· #source.excluded excluded]]],
    strong(source.share),
  )).flatten())
]

= About this check
#grid(columns: (4cm, 1fr), row-gutter: 6pt, ..r.facts.map(((name, value)) => (quiet(name), alone(value))).flatten())
#quiet[Similarity is the share of the text in matches that are not excluded. Confidence is the model's estimate that two passages say the same. It says nothing of intent.]

#let english(body) = if body != "" { quiet[*Machine translation:* #body] }
#let evidence(match) = table(
  columns: (1fr, 1fr), stroke: rule, inset: 6pt,
  table.header(
    table.cell(colspan: 2, fill: rgb("#f4f6f8"))[
      *Match #match.number: #match.kind* #h(6pt) #tag(match.source.number, match.colour) #alone(match.source.name) #h(3pt)
      #quiet[#match.source.relation · confidence #match.confidence]
      #if match.standing != "" [\ *#match.standing*]
      #for each in match.untranslated [\ #each.]
      #if match.note != "" [\ Reviewer's note: #alone(match.note)]
    ],
    [*This submission, in #match.ours.language* \ #quiet(match.ours.place)],
    [*Source #match.source.number, in #match.theirs.language* \ #quiet(match.theirs.place)],
  ),
  ..match.rows.map(row => (
    spoken(match.ours, row.ours) + english(row.ours_english),
    if row.theirs != "" { spoken(match.theirs, row.theirs) + english(row.theirs_english) } else { quiet(if match.missing != "" { match.missing } else [No aligned sentence.]) },
  )).flatten(),
)
#for (title, is_excluded) in (("Matches", false), ("Excluded matches", true)) {
  let chosen = r.matches.filter(match => match.is_excluded == is_excluded)
  if chosen != () { heading(title) }
  for match in chosen { evidence(match) }
}

= The submission
#spoken(r, for paragraph in r.paragraphs {
  par(for part in paragraph {
    if part.match == 0 { part.text } else {
      if part.tag != 0 { tag(part.tag, part.colour) + " " }
      highlight(fill: pales.at(part.colour), part.text)
    }
  })
})
