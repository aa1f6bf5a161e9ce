const MiB = 1024 * 1024;

/** Each is a setting. Going past one gets a refusal that names it, never a silent cut. */
export interface Limits {
  maxBodySize: number;
  maxJsonDepth: number;
  maxFlowSize: number;
  /** Of one rendered value or one task's outputs. */
  maxValueSize: number;
  maxSubflowDepth: number;
  /** Of one task run's log. */
  maxLogSize: number;
  /** Intake refuses events while the data folder's disk has less free than this. */
  diskReserve: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxBodySize: 25 * MiB,
  maxJsonDepth: 200,
  maxFlowSize: MiB,
  maxValueSize: 25 * MiB,
  maxSubflowDepth: 50,
  maxLogSize: 10 * MiB,
  diskReserve: 128 * MiB,
};
