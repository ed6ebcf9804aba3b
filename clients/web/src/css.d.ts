// build.mjs turns a style sheet into what Lit's `styles` takes.
declare module "*.css" {
  const sheet: import("lit").CSSResult;
  export default sheet;
}
