// Loaded into the service: its clock begins a day ago, and each SIGUSR2 moves it on by an hour.
const realNow = Date.now;
let hoursBehind = 24;

Date.now = () => realNow() - hoursBehind * 3_600_000;
process.on("SIGUSR2", () => hoursBehind--);
