/** Everything that SoloBot takes from its surroundings. Only `main/` reads these from the process. */
export interface System {
  home: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  now(): Date;
  /** The program and arguments that start this SoloBot's command line. The plugin has none. */
  launcher?: string[];
}
