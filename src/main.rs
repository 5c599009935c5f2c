//! The `excerpta` program. Everything but the migrations is in `services/`.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    excerpta_server::run(sqlx::migrate!())
}
