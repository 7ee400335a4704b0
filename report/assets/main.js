// Fill in the sections, and the items that the findings name.

const builders = {
  charts: chartsSection,
  compare: compareSection,
  confusion: confusionSection,
  explorer: explorerSection,
  figures: figuresSection,
  gallery: gallerySection,
  modes: modesSection,
};

page.sections.forEach(({ kind, data }, i) => document.getElementById(`section-${i}`).append(builders[kind](data)));

for (const chip of document.querySelectorAll("[data-item]")) {
  const i = Number(chip.dataset.item);
  Object.assign(chip, { className: "name", textContent: shortName(i), title: fullName(i), onclick: () => reveal(i) });
}
