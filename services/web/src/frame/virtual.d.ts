/** That module of this folder, bundled as one script. */
declare module "virtual:frame/*" {
  const source: string;
  export default source;
}
