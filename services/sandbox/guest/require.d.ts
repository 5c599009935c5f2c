declare function require(name: string): Record<string, unknown>;
