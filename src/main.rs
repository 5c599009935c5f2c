//! The `excerpta` program. Everything but the migrations is in `services/`.

fn main() -> std::process::ExitCode {
    excerpta_server::run(sqlx::migrate!())
}
