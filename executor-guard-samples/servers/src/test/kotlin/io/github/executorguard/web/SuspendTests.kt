package io.github.executorguard.web

import io.github.executorguard.Guarded
import io.github.executorguard.Outcome
import io.github.executorguard.PoolRejectedException
import io.github.executorguard.PoolReport
import io.github.executorguard.PoolTimeoutException
import io.github.executorguard.TaskKey
import io.github.executorguard.guarded.GuardedAutoConfiguration
import java.io.IOException
import java.time.Duration
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.boot.test.context.runner.ApplicationContextRunner
import org.springframework.context.annotation.Import
import org.springframework.web.bind.annotation.RequestMapping
import org.springframework.web.bind.annotation.RestController

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SuspendTests {
    open class Partner {
        @Guarded("one") open suspend fun call(work: suspend () -> String?): String? = work()

        @Guarded("timed") open suspend fun timed(work: suspend () -> Unit) = work()

        @Guarded("shared")
        @TaskKey("#tenant")
        open suspend fun keyed(work: () -> String, tenant: String): String = work()
    }

    @RestController
    open class Api {
        @Guarded("one")
        @RequestMapping("/suspend")
        open suspend fun answer(): String {
            val thread = Thread.currentThread().name
            return withContext(Dispatchers.Default) { thread }
        }
    }

    open class Streams {
        @Guarded("one") open suspend fun all(): Flow<String> = flowOf("a")
    }

    @Import(Partner::class, Api::class) class Application

    private val server =
        Server(
            Application::class.java,
            "executor-guard.pools.one.core-size=1",
            "executor-guard.pools.one.queue-capacity=0",
            "executor-guard.pools.shared.core-size=1",
            "executor-guard.pools.shared.fair=true",
        )
    private val pool = server.pool("one")
    private val partner = server.context().getBean(Partner::class.java)

    @AfterEach
    fun thePoolIsFreeAgain() {
        assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue()
    }

    @AfterAll fun stop() = server.close()

    @Test
    fun aSuspendedCallKeepsItsPlaceAndHoldsNoCaller(): Unit = runBlocking {
        val started = CompletableDeferred<Unit>()
        val answer = CompletableDeferred<String>()
        val first = async { partner.call { started.complete(Unit); answer.await() } }
        started.await()
        assertThat(runCatching { partner.call { "second" } }.exceptionOrNull())
            .isInstanceOf(PoolRejectedException::class.java)
        assertThat(pool.snapshot().heldCallers()).isZero()
        answer.complete("first")
        assertThat(first.await()).isEqualTo("first")
    }

    @Test
    fun nullAndAFailureArriveAndANestedCallRunsInPlace(): Unit = runBlocking {
        val failed = pool.snapshot().count(Outcome.FAILED)
        assertThat(partner.call { null }).isNull()
        assertThat(partner.call { yield(); partner.call { "inner" } }).isEqualTo("inner")
        assertThat(runCatching { partner.call { yield(); throw IOException() } }.exceptionOrNull())
            .isInstanceOf(IOException::class.java)
        assertThat(pool.snapshot().count(Outcome.FAILED)).isEqualTo(failed + 1)
    }

    @Test
    fun theLastParameterGivesTheKey(): Unit = runBlocking {
        val key = { PoolReport.of(server.pool("shared")).keys().single().key() }
        assertThat(partner.keyed(key, "acme")).isEqualTo("acme")
    }

    @Test
    fun aTimeoutCancelsTheCoroutine(): Unit = runBlocking {
        val cancelled = CompletableDeferred<Unit>()
        val result = runCatching {
            partner.timed {
                server.context().getBean(Server.Time::class.java).runOut()
                try { awaitCancellation() } finally { cancelled.complete(Unit) }
            }
        }
        assertThat(result.exceptionOrNull()).isInstanceOf(PoolTimeoutException::class.java)
        cancelled.await()
    }

    @Test
    fun cancellingTheCallerCancelsTheCall(): Unit = runBlocking {
        val started = CompletableDeferred<Unit>()
        val caller = async { partner.call { started.complete(Unit); awaitCancellation() } }
        started.await()
        caller.cancelAndJoin()
        assertThat(pool.snapshot().count(Outcome.CANCELLED)).isOne()
    }

    @Test
    fun aSuspendingControllerBeginsOnThePool() {
        assertThat(server.get("/suspend").body()).startsWith("one-1")
    }

    @Test
    fun aFlowStopsTheStart() {
        ApplicationContextRunner()
            .withUserConfiguration(GuardedAutoConfiguration::class.java, Streams::class.java)
            .run { context ->
                assertThat(context.startupFailure).hasMessageContaining("Streams.all: the work of its Flow")
            }
    }
}
