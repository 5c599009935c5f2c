//! The `excerpta` program. Everything but the migrations is in `services/`.

// The system allocator keeps a password hash's 19 MiB, or a large body, in each thread's arena.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    excerpta_server::run(sqlx::migrate!())
}
