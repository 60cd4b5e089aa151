export { type PostgresStoreOptions, postgresStore } from "../adapters/postgres/postgres-store.ts";
