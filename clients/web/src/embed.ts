// The script that a portal loads. Both elements are in it, so that a page has one copy of Lit.
import "./replay/element.js";

export { CardTable } from "./table/element.js";
