// Puts back the long parts of a page, which the build compressed to keep the site small.
"use strict";
window.unpacked = Promise.all([...document.querySelectorAll("template[data-packed]")].map(async (part) => {
  const bytes = Uint8Array.from(atob(part.dataset.packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  part.outerHTML = await new Response(stream).text();
})).then(() => {
  // The place that the address names may not have been there when the page loaded.
  if (location.hash && !document.querySelector(":target")) location.replace(location.hash);
});
