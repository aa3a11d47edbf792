// Given a slide, lists what does not fit on it.
(slide) => {
  const frame = slide.querySelector(".content")?.getBoundingClientRect();
  const parts = ".line > *, .line math, .vote, .stage > *, .alviz > *, .side > *";
  const faults = [...slide.querySelectorAll(parts)].flatMap((node) => {
    const { left, right, top, bottom, width } = node.getBoundingClientRect();
    const spill = Math.max(frame.left - left, right - frame.right, frame.top - top, bottom - frame.bottom);
    const isTooWide = node.closest(".line") && node.scrollWidth > node.clientWidth + 8;
    return width && (spill > 2 || isTooWide) ? [`does not fit: ${node.textContent.slice(0, 60)}`] : [];
  });
  if (slide.querySelector("header")?.offsetHeight > 90) faults.push("the title needs three lines");
  return faults;
}
