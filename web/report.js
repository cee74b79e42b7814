"use strict";

// The links work without this script. It adds the highlight, and keeps the focus among the answers.
document.addEventListener("click", (event) => {
  const answer = event.target.closest(".answer");
  if (!answer || event.target.closest("details")) return;
  const link = event.target.closest("a") ?? answer.querySelector("a");
  if (!link) return;
  event.preventDefault();
  for (const element of document.querySelectorAll(".current")) element.classList.remove("current");
  const record = answer.closest(".case").querySelector(".record");
  const marks = record.querySelectorAll(`[data-evidence~="${link.hash.slice(1)}"]`);
  for (const element of [answer, ...marks]) element.classList.add("current");
  answer.closest(".case").scrollIntoView({ block: "nearest" });
  // A page's picture stands before its text.
  const below = marks[0].getBoundingClientRect().top - record.getBoundingClientRect().top;
  record.scrollTop += below - record.clientHeight / 3;
});
