declare module "virtual:frame-runtime" {
  const source: string;
  export default source;
}
