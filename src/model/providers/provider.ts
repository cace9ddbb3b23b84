// What Drift needs to know of one way to reach models. The name under which a record is exported is its name in the settings.
import type { Profile, Settings } from '../../config/schema.ts';
import type { Model, SetupDialog } from '../model.ts';

/** A profile from the settings, or the default one, which is made of the settings outside any profile. */
export interface NamedProfile extends Omit<Profile, 'provider'> {
  /** Empty for the default one. */
  name: string;
  provider: Profile['provider'] | 'auto';
  /** Only the default profile holds its key itself. */
  api_key?: string;
  /** Drift has found the provider by itself, now or before. */
  isDetected?: boolean;
  /** The model that Drift picked before, where the profile names none. */
  pickedBefore?: string | undefined;
}

export interface StoredModel {
  name: string;
  bytes: number;
  /** False for one that could be pulled. */
  installed: boolean;
}

/** The models of a provider that keeps them itself. */
export interface Library {
  /** What it can run them on, beside the CPU. */
  accelerators: ('apple' | 'gpu')[];
  list(profile: NamedProfile, settings: Settings): Promise<StoredModel[]>;
  canPull(name: string): boolean;
  pull(name: string, profile: NamedProfile, settings: Settings, dialog: SetupDialog): Promise<void>;
  remove(name: string, profile: NamedProfile, settings: Settings): Promise<void>;
  /** The other models that are removed with this one. */
  sharersOf?(name: string): string[];
}

/** A model that the user has at hand, and has not told Drift of. */
export interface Discovery {
  template: string;
  model?: string;
  billions?: number | undefined;
  /** What was found, as a clause. */
  found: string;
}

export interface Provider {
  /** Follows a model's name, as "on Ollama" does. */
  title: string;
  /** Profiles that `drift models add` knows by name. */
  templates: Record<string, Omit<Profile, 'provider'>>;
  /** Where the profile's requests go, or undefined if they stay on this machine. It sends nothing to find out. */
  destination(profile: Omit<Profile, 'provider'>, settings: Settings): string | undefined;
  /** Throws if a new profile lacks something. */
  validate?(profile: Profile, settings: Settings): void;
  /** Whether no other provider can run a model of this name. */
  owns?(model: string): boolean;
  /** Whether it is there to serve a profile that names no provider. */
  detect?(profile: NamedProfile, settings: Settings): Promise<boolean>;
  /** It sends nothing to another machine. */
  discover?(settings: Settings): Promise<Discovery[]>;
  /** The models to choose from for a profile that needs one, the newest first. */
  modelNames?(profile: NamedProfile, settings: Settings): Promise<string[]>;
  open(profile: NamedProfile, settings: Settings, dialog: SetupDialog): Promise<Model>;
  library?: Library;
}
