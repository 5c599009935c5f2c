//! What holds a worker if its tool breaks out of QuickJS.

use rustix::process::{Resource, Rlimit, setrlimit};

/// Beyond the longest run. It ends a worker whose service has died.
const CPU_SECONDS: u64 = 70;
/// QuickJS has its own, lower limit. This one holds the compiler too.
#[cfg(target_os = "linux")]
const DATA_BYTES: u64 = 2 << 30;

/// After this the process can only compute, and use the pipes that it has.
pub fn confine() -> anyhow::Result<()> {
    let limit = |resource, most| setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    rustix::process::nice(10)?;
    limit(Resource::Cpu, CPU_SECONDS)?;
    for resource in [Resource::Core, Resource::Fsize, Resource::Nofile, Resource::Nproc] {
        limit(resource, 0)?;
    }
    #[cfg(target_os = "linux")]
    {
        limit(Resource::Data, DATA_BYTES)?;
        filter_system_calls()?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn filter_system_calls() -> anyhow::Result<()> {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let allowed = [
        libc::SYS_read,
        libc::SYS_write,
        libc::SYS_brk,
        libc::SYS_mmap,
        libc::SYS_mremap,
        libc::SYS_munmap,
        libc::SYS_mprotect,
        libc::SYS_madvise,
        libc::SYS_futex,
        libc::SYS_getrandom,
        libc::SYS_clock_gettime,
        libc::SYS_gettimeofday,
        libc::SYS_rt_sigaction,
        libc::SYS_rt_sigreturn,
        libc::SYS_exit_group,
    ];
    let filter = SeccompFilter::new(
        allowed.map(|call| (call, Vec::new())).into(),
        SeccompAction::Errno(libc::EPERM.cast_unsigned()),
        SeccompAction::Allow,
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
